import os
import stat

import pytest

from evenlens.files import atomic, write_bytes


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755, 0o444])
def test_a_rewritten_file_keeps_its_permissions_and_is_private_meanwhile(mode, tmp_path):
    file = tmp_path / "alt.csv"
    file.write_text("old")
    file.chmod(mode)
    os.utime(file, (0, 0))
    with atomic(file) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", mode)
    assert file.stat().st_mtime > 0


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "real.csv").write_text("old")
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_bytes(tmp_path / "link.csv", b"new")
    assert ((tmp_path / "link.csv").is_symlink(), (tmp_path / "real.csv").read_text()) == (True, "new")
