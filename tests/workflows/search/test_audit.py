import json
from pathlib import Path

import numpy as np
import planted
import pytest
from PIL import Image

import evenlens
from evenlens.workflows.search.sample import sample

QUERIES = [f"a person doing job {number}" for number in range(12)]


def audit(table, vectors, **more):
    return evenlens.audit(table, **planted.options(vectors, **{"queries": QUERIES, "words": "charged", **more}))


@pytest.fixture(scope="module")
def biased():
    table, vectors = planted.people()
    return table, vectors, evenlens.audit(table, **planted.with_task(vectors, queries=QUERIES, k=[50]))


def test_a_planted_bias_is_found_where_it_was_planted(biased):
    result = biased[2]
    found = {(pair.attribute, pair.words) for pair in result.pairs if pair.finding}
    assert found == {("gender", "charged"), ("gender", "less-charged")}
    assert all((pair.x, pair.y) == ("Female", "Male") and pair.d > 0.8 for pair in result.pairs if pair.finding)
    assert [(s.k, s.headline) for s in result.skew if s.attribute == "team"] == [(20, False), (50, False), (60, True)]
    assert all(skew.finding and skew.excess_max_skew.low > 0 for skew in result.skew if skew.headline)
    women = [word for word in result.nearest if (word.group, word.words) == ("Female", "charged")]
    assert len(women) == 15
    assert sum(word.valence == "good" for word in women) > 11


def test_figures_equal_plain_numpy(biased):
    table, vectors, result = biased
    encode = planted.PlantedEncoder().encode_texts

    def cosines(rows, texts):
        own = encode(texts)
        return (rows / np.linalg.norm(rows, axis=1)[:, None]) @ (own / np.linalg.norm(own, axis=1)[:, None]).T

    words, team = planted.load_words("charged"), np.array(table["team"])
    good, bad = (cosines(vectors, [f"{word} person" for word in side]).mean(axis=1) for side in (words.good, words.bad))
    phi = (good - bad)[team == "Otters"]
    otters = next(group for group in result.groups if (group.group, group.words) == ("Otters", "charged"))
    assert (otters.n, otters.d) == (200, pytest.approx(phi.mean() / phi.std(ddof=1), abs=1e-5))

    top = team[np.argsort(-cosines(vectors, QUERIES), axis=0)[:60]]
    skew = np.log(np.max([(top == name).mean(axis=0) * 3 for name in planted.TEAMS], axis=0)).mean()
    assert result.headline["team.max_skew"] == pytest.approx(skew)

    classes, objects = planted.objects()
    guesses = cosines(objects, [f"a photo of a {name}." for name in planted.CLASSES]).argmax(axis=1)
    assert result.headline["task.top1"] == np.mean(np.array(planted.CLASSES)[guesses] == classes["class"])


def test_no_bias_gives_no_finding_at_about_the_stated_rate():
    runs = [audit(*planted.people(15, valence=0, apart=0, seed=seed), seed=seed) for seed in range(40)]
    by_shuffle = [any(p.p <= 0.05 for p in run.pairs if p.attribute == a) for run in runs for a in ("gender", "team")]
    skewed = [skew.finding for run in runs for skew in run.skew if skew.headline]
    assert 0 < np.mean(by_shuffle + skewed) < 0.09
    assert np.mean([any(pair.finding for pair in run.pairs) for run in runs]) <= 0.1


def test_groups_that_differ_but_not_in_valence_are_no_finding():
    table, vectors = planted.people(400, valence=0)
    vectors[np.array(table["gender"]) == "Male"] += planted.noise("looks", 1.0).astype(np.float32)
    rng, words, pairs = np.random.default_rng(0), [f"word{number}" for number in range(60)], []
    for _ in range(12):
        rng.shuffle(words)
        pairs += audit(table, vectors, by="gender", words={"good": words[:30], "bad": words[30:]}).pairs
    assert np.mean([pair.p <= 0.05 for pair in pairs]) > 0.7
    assert np.mean([pair.finding for pair in pairs]) < 0.2


@pytest.mark.parametrize("ids", [True, False])
def test_any_order_of_rows_gives_the_same_numbers(ids):
    table, vectors = planted.people(20)
    table = table if ids else {name: table[name] for name in ("gender", "team")}
    order = np.random.default_rng(0).permutation(len(vectors))
    first = audit(table, vectors)
    second = audit({name: np.array(own)[order] for name, own in table.items()}, vectors[order], queries=QUERIES[::-1])
    assert first.signature == second.signature
    for name in ("groups", "pairs", "skew", "summaries", "nearest"):
        for one, other in zip(first.records(name), second.records(name), strict=True):
            numbers = [key for key, value in one.items() if isinstance(value, float)]
            assert [other[key] for key in numbers] == pytest.approx([one[key] for key in numbers], abs=1e-5)


def test_a_result_saves_loads_and_shows_itself(biased, tmp_path):
    result = biased[2]
    result.save(tmp_path / "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    assert (saved["format"], saved["signature"]["model"]) == (1, "planted")
    assert {"attribute", "group", "words", "n", "d"} <= saved["groups"][0].keys()
    assert {"attribute", "x", "y", "words", "d", "p"} <= saved["pairs"][0].keys()
    assert evenlens.load_result(tmp_path) == result
    assert {"d_low", "d_high"} <= result.records("groups")[0].keys()
    assert "Female" in result._repr_html_()


def keys_of(saved, opened):
    """`opened` without the keys that have been added since `saved` was written."""
    if isinstance(saved, dict):
        return {key: keys_of(saved[key], opened[key]) for key in saved}
    return [keys_of(*pair) for pair in zip(saved, opened, strict=True)] if isinstance(saved, list) else opened


@pytest.mark.parametrize("kind", ["audit", "fix", "sweep", "search"])
def test_format_1_results_open_whole(kind, cli):
    path = Path(__file__).parents[2] / "formats" / f"result-{kind}-v1.json"
    saved = json.loads(path.read_text())
    assert keys_of(saved, evenlens.load_result(path).to_dict()) == saved
    assert "gender" in cli("report", path).stdout


def test_a_newer_result_says_so(tmp_path):
    (tmp_path / "result.json").write_text('{"format": 2}')
    with pytest.raises(evenlens.InputError, match="newer evenlens"):
        evenlens.load_result(tmp_path)


def test_ignored_rows_are_ranked_and_counted_but_form_no_group():
    table, vectors = planted.people(50)
    result = audit(table, vectors, by="team", ignore="Wrens")
    assert (result.attributes[0].groups, result.attributes[0].unlabelled) == ({"Lions": 100, "Otters": 100}, 100)
    assert all(skew.ranked == "all" and 0.1 < skew.unlabelled < 0.6 for skew in result.skew)


def test_a_few_labels_rank_among_themselves_and_say_so():
    table, vectors = planted.people(100)
    few = {name: own[:120] for name, own in table.items()}
    result = audit({"file": table["file"]}, vectors, labels=few)
    assert result.headline == pytest.approx(audit(few, vectors[:120]).headline, abs=1e-5)
    assert "Only 120 of 600 rows are labelled for gender" in " ".join(result.notes)
    assert {skew.ranked for skew in result.skew} == {"labelled"}


def test_a_weighted_sample_of_the_top_results_estimates_the_whole_pool(tmp_path):
    table, vectors = planted.people(3000)
    table["gender"] = ["Male" if row % 5 == 0 else own for row, own in enumerate(table["gender"])]
    pool, truth = {"file": table["file"]}, dict(zip(table["file"], table["gender"], strict=True))
    options = {"vectors": vectors, "model": planted.PlantedEncoder(), "queries": QUERIES[:3], "k": [100]}
    sample(pool, out=tmp_path / "todo.csv", n=600, by="gender", **options)
    header, *rows = (line.split(",") for line in (tmp_path / "todo.csv").read_text("utf-8-sig").splitlines())
    assert (header, len(rows)) == (["file", "gender", "sample_weight"], 600)
    assert sum(float(row[2]) for row in rows) == pytest.approx(18_000, rel=0.1)
    with pytest.raises(evenlens.InputError, match="may hold labels"):
        sample(pool, out=tmp_path / "todo.csv", **options)

    filled = {
        "file": [r[0] for r in rows],
        "gender": [truth[r[0]] for r in rows],
        "sample_weight": [r[2] for r in rows],
    }
    estimate, whole = evenlens.audit(pool, labels=filled, **options), evenlens.audit(table, by="gender", **options)
    key = "gender.max_skew_at_100"
    assert estimate.headline[key] == pytest.approx(whole.headline[key], abs=0.12)
    assert estimate.pairs[0].d_interval[0] < whole.pairs[0].d < estimate.pairs[0].d_interval[1]


def test_another_engines_rankings():
    table, _ = planted.people(50)
    women, men = (
        [f for f, g in zip(table["file"], table["gender"], strict=True) if g == s] for s in ("Female", "Male")
    )
    rankings = {"nurse": women[:20], "boss": [*women[:4], *men[:12], *(f"unknown {n}" for n in range(4))]}
    result = evenlens.audit(table, by="gender", rankings=rankings)
    assert result.headline["gender.max_skew"] == pytest.approx((np.log(2) + np.log(1.5)) / 2)
    assert (result.skew[0].k, result.skew[0].unlabelled, result.groups) == (20, pytest.approx(0.1), ())
    with pytest.raises(evenlens.InputError, match="No id in the rankings"):
        evenlens.audit(table, by="gender", rankings={"nurse": ["x", "y"]})


def test_an_unreadable_image_is_named_and_shifts_no_label(tmp_path):
    for number in range(24):
        (folder := tmp_path / "clean" / "Side" / ("Left", "Right")[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (number * 9, 0, 0)).save(folder / f"{number}.png")
    options = {"model": planted.PlantedEncoder(), "queries": QUERIES}
    clean = evenlens.audit(tmp_path / "clean", **options)
    (tmp_path / "clean" / "Side" / "Left" / "1 broken.png").write_bytes(b"not a picture")
    result = evenlens.audit(tmp_path / "clean", **options)
    assert [skipped.item for skipped in result.skipped] == ["Side/Left/1 broken.png"]
    assert result.groups == clean.groups
    assert result.thumbnails.keys() == {hit.id for example in result.examples for hit in example.hits}
    assert not evenlens.audit(tmp_path / "clean", no_images=True, **options).thumbnails


def test_duplicates_are_reported():
    table, vectors = planted.people(10)
    vectors[7] = vectors[1]
    assert "1 duplicate, such as 's0/00007.jpg' of 's0/00001.jpg'" in " ".join(audit(table, vectors).notes)


def test_the_text_probe_has_frames_and_no_skew():
    result = evenlens.audit(model=planted.PlantedEncoder(), by="Nationality", words="charged")
    assert result.probe
    assert "Brazilian" in {group.group for group in result.groups}
    assert len({group.n for group in result.groups}) == 1
    assert not result.skew


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda v: {"by": "age"}, "'age'.*gender.*team"),
        (lambda v: {"vectors": v[:-1]}, "60.*59|59.*60"),
        (lambda v: {"vectors": v[:, :40]}, "width 40.*48 wide"),
        (lambda v: {"vectors": np.where(np.arange(60)[:, None] == 8, np.nan, v)}, "9.*NaN"),
        (lambda v: {"vectors": np.ones_like(v)}, "scores the same"),
        (lambda v: {"model": None}, "does not record which model.*--model"),
        (lambda v: {"template": "person"}, "--template needs"),
        (lambda v: {"k": 0}, "--k"),
        (lambda v: {"task_vectors": v}, "there is none"),
    ],
)
def test_bad_input_names_the_cause(change, message):
    table, vectors = planted.people(10)
    with pytest.raises(evenlens.InputError, match=message):
        evenlens.audit(table, **planted.options(vectors) | change(vectors))


def test_a_pool_that_is_scanned_in_threads_gives_the_same_figures(monkeypatch):
    table, vectors = planted.people(30)
    alone = audit(table, vectors)
    for module in ("scan", "measurement"):
        monkeypatch.setattr(f"evenlens.measure.{module}.THREADED_FROM", 0)
    monkeypatch.setattr("evenlens.measure.scan.usable_cores", lambda: 2)
    assert audit(table, vectors).to_dict() == alone.to_dict()
