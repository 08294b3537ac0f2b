import pytest

from robustge._core.atomic import atomic_path


def test_the_file_changes_only_on_success(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    path.chmod(0o640)

    def write(text, fail):
        with atomic_path(path) as temporary:
            temporary.write_text(text)
            assert path.read_text() == "old"
            if fail:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write("half", fail=True)
    write("new", fail=False)
    assert list(tmp_path.iterdir()) == [path]
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with atomic_path(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize(("name", "cause"), [(".", "not a file"), ("absent/out", "no folder")])
def test_a_bad_path_is_named(tmp_path, name, cause):
    with pytest.raises(OSError, match=cause), atomic_path(tmp_path / name):
        pytest.fail("the body ran")
