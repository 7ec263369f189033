import os

import pytest

from pycaretfolds import InputError
from pycaretfolds.files.writing import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs file modes and links")


def write(path, text, then=None):
    with replacing(path) as draft:
        assert draft.suffix == path.suffix
        draft.write_text(text)
        if then:
            raise then


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure, seen):
    path = tmp_path / "out.csv"
    write(path, "old")

    with pytest.raises(seen):
        write(path, "new", then=failure)
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {path: "old"}


@posix
def test_a_new_file_has_ordinary_permissions(tmp_path):
    (tmp_path / "plain").touch()
    write(tmp_path / "new", "text")

    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode


@posix
def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    write(link, "new")

    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@posix
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    with replacing(tmp_path / "pipe") as draft:
        assert draft.is_fifo()


def test_a_folder_is_no_target_and_must_exist(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        write(tmp_path / "missing" / "out.csv", "")
    with pytest.raises(InputError, match="is a folder"):
        write(tmp_path, "")
