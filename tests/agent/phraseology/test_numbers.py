import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.phraseology.callsigns import in_groups
from agent.phraseology.numbers import count, digits_of, speak, spell
from agent.phraseology.tokens import language_of, normalise, tokenize
from bridge.aviation.levels import METRIC_FEET, feet_of, nearest_metric

languages = st.sampled_from(["zh", "en"])


def heard(text, language):
    return digits_of([token.symbol for token in tokenize(text)], language)


@given(st.from_regex(r"[0-9]{1,4}(\.[0-9]{1,3})?", fullmatch=True), languages)
def test_spelled_digits_read_back(digits, language):
    assert heard(spell(digits, language).spoken, language) == digits


@given(st.integers(1, 99_999), languages)
def test_counted_numbers_read_back(number, language):
    assert heard(count(number, language).spoken, language) == str(number)


@given(st.integers(1, 9999))
def test_flight_numbers_in_groups_read_back(number):
    assert heard(in_groups(str(number)), "en") == str(number)


@pytest.mark.parametrize(
    ("said", "digits"),
    [
        ("one eighty", "180"),
        ("forty five hundred", "4500"),
        ("one one thousand five hundred", "11500"),
        ("two hundred ten", "210"),
        ("one nineteen point niner", "119.9"),
        ("12,000", "12000"),
        ("23:59", "2359"),
        ("9:05", "0905"),
        ("八千四", "8400"),
        ("五百五", "550"),
        ("一万零一百", "10100"),
        ("一千零一十三", "1013"),
        ("十五", "15"),
        ("幺两洞点三五", "120.35"),
        ("１２１．６５", "121.65"),
        ("thousand", None),
        ("five hundred six thousand two thousand", None),
    ],
)
def test_the_ways_people_say_numbers(said, digits):
    assert heard(said, language_of(said)) == digits


def test_a_chinese_comma_never_joins_two_numbers():
    assert [token.key for token in tokenize("跑道3，600")] == ["跑", "道", "3", ",", "6", "0", "0"]


@pytest.mark.parametrize("text", ["5424:30", "FL20:30", "45:30", "12: 30", "12:300", "12:75", "1:18.1"])
def test_a_colon_in_what_is_no_time_is_a_pause(text):
    assert "," in [token.key for token in tokenize(text)]


def test_traditional_and_full_width_characters_become_plain():
    assert normalise("東方５４２４聯繫塔臺") == "东方5424联系塔台"


@given(st.text(max_size=60), languages)
def test_any_text_can_be_tokenised_and_spoken(text, language):
    words = " ".join(token.word for token in tokenize(text))
    assert not any(char in "0123456789" for char in speak(words, language).spoken)


def test_metric_levels_follow_the_table_and_not_rounding():
    assert (feet_of(8900, "m"), feet_of(550, "m"), feet_of(4000, "ft")) == (29100, 1800, 4000)
    assert all(nearest_metric(feet) == metres for metres, feet in METRIC_FEET.items())
