import errno
import os
import subprocess
import sys

import pytest

from bridge.errors import PilotseatError
from bridge.files.output import check_free, free_name, write_new, write_over
from bridge.wire.keys import Keys, make_keys


def held(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fail_at(monkeypatch, name, call, code):
    """The system call fails from its nth use on."""
    real, calls = getattr(os, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) >= call:
            raise OSError(code, os.strerror(code))
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


@pytest.mark.parametrize("links", [True, False])
def test_files_are_made_together_and_replace_nothing(tmp_path, monkeypatch, links):
    if not links:
        fail_at(monkeypatch, "link", 1, errno.EPERM)
    for _ in range(2):
        write_new({tmp_path / "new" / "a": b"1"})
    with pytest.raises(PilotseatError, match="a already exists"):
        write_new({tmp_path / "b": b"2", tmp_path / "new" / "a": b"3"})
    with pytest.raises(PilotseatError, match="a is a file"):
        check_free(tmp_path / "new" / "a" / "c")
    assert held(tmp_path) == {"a": b"1"}


def test_a_name_taken_during_the_writing_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "b").write_bytes(b"theirs"))
    with pytest.raises(PilotseatError, match="b already exists"):
        write_new({tmp_path / "a": b"1", tmp_path / "b": b"2"})
    assert held(tmp_path) == {"b": b"theirs"}


def test_a_full_disk_leaves_no_part_and_blocks_no_rerun(tmp_path, monkeypatch):
    write_new({tmp_path / "old": b"1"})
    with monkeypatch.context() as full:
        fail_at(full, "fsync", 3, errno.ENOSPC)
        with pytest.raises(PilotseatError, match="No space left"):
            make_keys(tmp_path, ["tower"])
        with pytest.raises(PilotseatError, match="No space left"):
            write_over(tmp_path / "old", b"2")
    assert held(tmp_path) == {"old": b"1"}
    assert Keys.of_client(*make_keys(tmp_path, ["tower"])).public in Keys.of_daemon(tmp_path).allowed


def test_a_killed_writer_leaves_no_output_and_the_rerun_clears_its_draft(tmp_path):
    dying = "import os, pathlib, sys; os.fsync = lambda _: os._exit(9); from bridge.files.output import write_new;"
    killed = subprocess.run(
        [sys.executable, "-c", dying + "write_new({pathlib.Path(sys.argv[1]): b'1'})", tmp_path / "a"]
    )
    assert (killed.returncode, (tmp_path / "a").exists()) == (9, False)
    write_new({tmp_path / "a": b"2"})
    assert held(tmp_path) == {"a": b"2"}


def test_a_free_name_is_free_with_every_suffix(tmp_path):
    write_new({tmp_path / "a.html": b"", tmp_path / "a-2.csv": b""})
    assert free_name(tmp_path / "a.html", ".csv").name == "a-3.html"
