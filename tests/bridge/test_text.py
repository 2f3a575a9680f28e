import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bridge.errors import PilotseatError
from bridge.files.settings import read_toml
from bridge.files.text import check_name, printable, read_text
from bridge.files.times import plain_time


@given(text=st.text(max_size=30), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example(text="±5°;;;±", encoding="utf-8")  # also GBK, and tidier as that
def test_unicode_is_never_taken_for_anything_else(tmp_path_factory, text, encoding):
    (path := tmp_path_factory.getbasetemp() / "text").write_bytes(f"a,{text}".encode(encoding))
    assert read_text(path) == f"a,{text}"


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_settings_open_as_notepad_saves_them(tmp_path, encoding):
    (path := tmp_path / "a.toml").write_bytes('title = "北京进近"\r\n'.encode(encoding))
    assert read_toml(path) == {"title": "北京进近"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('title = "Lesson 平时"'.encode("gbk"), "may be 平时 in GBK"),
        ("title = “进近”".encode(), "'“' is not one of TOML's signs"),
        ("a = 1\r\nb = [1，2]".encode(), "'，' is not one of TOML's signs"),
        (rb'record = "C:\data\a.db"', "single quotes"),
    ],
)
def test_settings_typed_on_chinese_windows_are_refused_by_their_cause(tmp_path, content, cause):
    (path := tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(PilotseatError, match=cause):
        read_toml(path)


@pytest.mark.parametrize("title", ["Zürich 52°", "Conceição", "Łódź", "пик", "平时 ±°"])
def test_other_languages_in_settings_are_not_taken_for_gbk(tmp_path, title):
    (path := tmp_path / "a.toml").write_bytes(f'title = "{title}"'.encode())
    assert read_toml(path) == {"title": title}


def test_a_name_that_was_misread_or_would_steer_a_terminal_is_refused():
    for name in ("平时", "Zürich", "пик", "A类", "calm"):
        check_name(name, "here")
    with pytest.raises(PilotseatError, match=r"here: .* may be 平时 in GBK"):
        check_name("平时".encode("gbk").decode(), "here")
    with pytest.raises(PilotseatError, match="control character"):
        check_name("\x1b[2J", "here")
    assert printable("塔台\x1b[2J\x9b\r\n") == "塔台\\x1b[2J\\x9b\\r\n"


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("2024/3/14 9:00:05", "2024-03-14 09:00:05"),
        ("2024/3/14 9:00", "2024-03-14 09:00:00"),
        ("2024/3/14 下午 1:00:05", "2024-03-14 13:00:05"),
        ("2024/3/14 12:00:05 上午", "2024-03-14 00:00:05"),
        ("2024年3月14日 星期四 下午1时5分", "2024-03-14 13:05:00"),
        ("2024-03-14T09:00:05+08:00", "2024-03-14 09:00:05+08:00"),
        ("20240314080000", "2024-03-14 08:00:00"),
        ("中午12：30", "12:30:00"),
        ("1:30", "1:30"),
    ],
)
def test_a_time_is_put_plainly(written, plain):
    assert plain_time(written) == plain
