"""The search, on a script of what Whisper finds likely. The real model's doubts cannot be had to order."""

import numpy as np
import pytest

from agent.voice.phrasebooks import phrasebooks
from bridge.voice.readings import ranked, with_lost_digits
from bridge.voice.search import Search, Vocabulary
from bridge.voice.settings import RATE
from bridge.voice.spectrum import HOP, Speech
from bridge.voice.steering import Hints, Steering, units_of
from bridge.voice.whisper import Next

WORD = int(0.3 * RATE)
END = "<end>"


class Script:
    """A step is a word, or words with their logits. Each takes as long as a word, and `None` is one that is skipped."""

    def __init__(self, steps):
        self.steps = [
            (at * WORD, step if isinstance(step, dict) else {step: 0}) for at, step in enumerate(steps) if step
        ]
        self.words = [END, *{word: 0 for _, step in self.steps for word in step if word != END}]

    def begin(self, _):
        return self.following(())

    def extend(self, trails, tokens):
        return [self.following((*trail, token)) for trail, token in zip(trails, tokens, strict=True)]

    def following(self, trail):
        sample, step = self.steps[len(trail)] if len(trail) < len(self.steps) else (0, {END: 0})
        return Next(trail, np.array([step.get(word, -50) for word in self.words], np.float32), sample)

    def text_of(self, tokens):
        return "".join(f" {self.words[token]}" for token in tokens)


def searched(*parts, silent_words=0):
    steps = [step for part in parts for step in (part.split() if isinstance(part, str) else [part])]
    script, length = Script(steps), len(steps) * WORD
    speech = Speech(np.zeros(length, np.float32), np.arange(0, length, HOP) < length - silent_words * WORD)
    vocabulary = Vocabulary(np.zeros(len(script.words), np.float32), 0, script.text_of)
    search = Search(script, speech, vocabulary, Steering(phrasebooks()["en"], Hints(["Iberia six two kilo"])))
    found = search.run([], 40)
    return found[0], [each.text.strip() for each in search.rivals(found)], search.steering


def test_the_spellings_of_a_foreign_word_leave_room_for_a_doubtful_digit():
    greeting = dict.fromkeys(["holla", "ola", "olah", "ohla", "oula", "olla", "aula"], 0)
    _, rivals, _ = searched("iberia six two kilo", greeting, "heading one", {"five": 0, "nine": -1}, "zero")
    assert [units_of(text)[-3:] for text in rivals] == [("one", "nine", "zero")]


def test_early_doubts_do_not_hide_a_later_one_nor_get_lost():
    best, rivals, _ = searched(
        "iberia six two kilo good",
        {"morning": 0, "evening": -0.1, "afternoon": -0.2, "day": -0.3},
        "turn",
        {"left": 0, "right": -0.5},
        "heading one",
        {"five": 0, "nine": -1},
        "zero",
    )
    assert best.text == " iberia six two kilo good morning turn left heading one five zero"
    assert best.text.strip().replace("five", "nine") in rivals
    assert best.text.strip().replace("left", "right") in rivals


@pytest.mark.parametrize(
    ("parts", "filled"),
    [
        (["flight level", {"at": 0, "two": -5}, "eight zero"], [" flight level two eight zero"]),
        (["cleared ILS two", {END: 0, "six": -5}], [" cleared ILS two six"]),
        (["cross runway", {"four": 0, "two": -9}, "left"], []),
        (["flight level", {"two": 0, "three": -5}, "eight zero"], []),
    ],
)
def test_a_faint_digit_is_a_rival_only_where_a_value_lacks_one(parts, filled):
    best, _, steering = searched(*parts)
    assert {units_of(text) for text in with_lost_digits(best, steering.miscounted)} == set(map(units_of, filled))


def test_a_last_digit_that_is_written_once_too_often_is_left_out():
    assert searched("squawk four six zero zero zero")[0].text == " squawk four six zero zero"
    assert searched("squawk four zero zero zero")[0].text == " squawk four zero zero zero"


def test_a_value_that_is_a_digit_short_is_not_made_whole_out_of_the_silence():
    ending = {END: 0, "two": -0.5}
    assert searched("heading three one", ending, silent_words=1)[0].text == " heading three one"
    assert searched("heading three one", ending)[0].text == " heading three one two"


def test_voice_that_is_passed_over_in_the_middle_is_counted():
    assert searched("iberia six two kilo squawk ident")[0].unheard_s == 0
    assert searched("iberia six two kilo", None, None, None, "squawk ident")[0].unheard_s == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("parts", "heard"),
    [
        (["iberia six two", {"keelow": 0, "kilo": -7}], "iberia six two kilo"),
        (["iberia six two", {"lima": 0, "kilo": -2}], "iberia six two lima"),
        (["iberia six", {"three": 0, "two": -2}, "kilo"], "iberia six three kilo"),
        (["iberia six two kilo", {"nine": 0, "line": -0.5}, "up"], "iberia six two kilo line up"),
        (["contact", {"faro": 0, "four": -3}, "one one nine"], "contact faro one one nine"),
    ],
)
def test_a_callsign_is_made_whole_but_not_out_of_another_and_a_station_is_no_digit(parts, heard):
    assert searched(*parts)[0].text.strip() == heard


@pytest.mark.parametrize(
    ("text", "short", "fills", "stutters"),
    [
        ("squawk five zero five five", "squawk five zero five", True, True),
        ("heading two nine niner, good day", "heading two nine goodbye", True, True),
        ("squawk five zero five one", "squawk five zero five", True, False),
        ("squawk five zero five five", "squawk five zero five one", False, False),
        ("iberia six six two climb", "iberia six two climb", False, False),
    ],
)
def test_a_reading_that_fills_a_short_value_is_told_from_another_value(text, short, fills, stutters):
    steering = Steering(phrasebooks()["en"], Hints())
    assert (steering.fills(text, short), steering.stutters(text, short)) == (fills, stutters)


@pytest.mark.parametrize(
    ("near", "text", "faint"),
    [
        (["two nine nine", "two nine"], "two nine", ["two nine nine"]),
        (["two nine", "two nine five"], "two nine", ["two nine five"]),
        (["two nine five", "two nine"], "two nine five", []),
        (["two nine nine", "two nine five"], "two nine nine", []),
    ],
)
def test_a_short_value_is_not_put_right_by_a_reading_that_fills_it(near, text, faint):
    chosen, _, doubts = ranked([f"heading {each}" for each in near], [], Steering(phrasebooks()["en"], Hints()))
    assert (chosen, doubts) == (f"heading {text}", {f"heading {each}" for each in faint})
