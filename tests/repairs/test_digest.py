from pathlib import Path

import numpy as np
import pytest
from planted_fits import fitting, repair

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.repairs.digest import RowDigest


def bfloat16(rows):
    return ((rows.astype(np.float32).view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)


def test_a_saved_repair_counts_its_rows_in_any_order_length_and_precision(tmp_path):
    data, fresh = fitting(100), fitting(1000, seed=1).images
    repair("leace", data).save(tmp_path / "repair.safetensors")
    loaded = evenlens.load_repair(tmp_path / "repair.safetensors")
    assert not loaded.was_fitted_on(fresh).any()
    for rows in (data.images[::-1], (data.images * 13).astype(np.float16), bfloat16(data.images * 13)):
        assert loaded.was_fitted_on(np.vstack([fresh, rows[:450]])).sum() == 450


def test_an_older_file_does_not_say():
    old = evenlens.load_repair(Path(__file__).parents[1] / "formats/repair-leace-v1.safetensors")
    assert old.was_fitted_on(np.ones(old.width)) is None


def test_rows_that_share_a_word_of_their_hash_are_all_found():
    rng = np.random.default_rng(0)
    rows = (
        unit(rng.standard_normal((20, 1, 64)) + 0.05 * rng.standard_normal((20, 50, 64))).reshape(-1, 64).astype("f4")
    )
    assert RowDigest.of(rows).contains(rows).all()


def test_real_faces_are_told_from_others_after_encoding_noise(shared):
    train, val = (unit(np.load(shared / f"fairface/{part}.siglip.npy").astype("f4")) for part in ("train", "val"))
    noise = 0.01 * unit(np.random.default_rng(0).standard_normal(train.shape, np.float32))
    digest = RowDigest.of(train)
    assert digest.contains(unit(train + noise)).mean() == pytest.approx(1, abs=0.01)
    assert digest.contains(val).mean() < 0.002
