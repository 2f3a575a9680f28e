"""The two data sets: area control, and the tower instructions that the paper generates from the standard.

As in the paper, a readback repeats the controller's own words without the small talk, and ends with the callsign.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.phrases import read
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import tokenize
from training.readback.corpus.values import Values
from training.readback.metrics import Readback
from training.readback.segmentation import segment

# Kinds of clause, each a choice of phrases with the kind of value that they take.
_AREA = (
    "climb:level descend:level climb_maintain:level descend_maintain:level maintain:level",
    "climb:level descend:level vertical_rate:rate level_off: report_reaching:",
    "left_heading:heading right_heading:heading direct:fix direct:fix hold:fix left_offset:miles right_offset:miles",
    "speed:knots mach:mach resume_speed: cancel_offset: resume_navigation: left_turn:degrees right_turn:degrees",
    "squawk:squawk radar_contact: contact:city contact:city contact:city",
)
_TOWER = (
    "pushback: start_up: taxi:taxiways taxi:taxiways stand:stand",
    "hold_short:runway cross_runway:runway hold_position: vacate:taxiway",
    "line_up:runway takeoff:runway takeoff:runway land:runway land:runway go_around: "
    "continue_approach: cancel_takeoff:",
    "qnh:hpa report_final: report_airborne: report_vacated: report_ready:",
)
SMALL_TALK = (
    "你好",
    "早上好",
    "下午好",
    "收到",
    "由于流量控制",
    "因为有冲突",
    "已经向前方申请",
    "好的",
    "注意颠簸",
    "再见",
)


class PaperPair(NamedTuple):
    instruction: str
    readback: str


def _clause(choice: str, values: Values) -> str | None:
    key, kind = choice.split(":")
    phrase, random = PHRASES[key], values.random
    wording = random.choice(phrase.wordings["zh"])
    if not kind or phrase.slot is None:
        return wording
    if key == "contact":
        return f"联系{values.city()}{values.frequency()}"
    fields = fields_of(Item(phrase, tokenize(values(kind).replace("~", ""))), "zh")
    if fields is None:
        return None
    said = phrase.slot.say(fields, "zh")
    if key in ("qnh", "hold_short"):  # their values bring their own 修正海压 or 跑道
        wording = phrase.wordings["zh"][0]
    return said.within(re.sub(r"[\[\]]", "", wording)).text


def _pairs(kinds: Sequence[str], seed: int, tower: bool) -> Iterator[PaperPair]:
    random = Random(seed)
    values = Values(random, "zh", "radio", typed=1.0)
    values.name = lambda: "西安"  # type: ignore[method-assign]  # made-up place names would only swell the vocabulary
    while True:
        chosen = sorted(random.sample(range(len(kinds)), random.choice([1, 1, 2, 2, 3])))
        clauses = [_clause(random.choice(kinds[at].split()), values) or "" for at in chosen]
        commands = read("，".join(clauses))
        if not all(clauses) or len(commands) != len(clauses) or any(command.action == "remark" for command in commands):
            continue
        said, callsign = list(clauses), values.callsign().replace(" ", "")
        if tower and {"takeoff", "land"} & {command.action for command in commands} and random.random() < 0.5:
            said.insert(chosen.index(2), f"地面风{values.wind()}度{values.clock()}米秒")
        elif not tower and random.random() < 0.3:
            said.insert(random.choice([0, len(said)]), random.choice(SMALL_TALK))
        yield PaperPair("，".join([callsign, *said]), "，".join([*clauses, callsign]))


def distinct_pairs(position: str, size: int, seed: int) -> list[PaperPair]:
    """`position` is area or tower. No instruction comes twice, so no test pair is also trained on."""
    found: dict[PaperPair, None] = {}
    stream = _pairs(_TOWER if position == "tower" else _AREA, seed, position == "tower")
    while len(found) < size:
        found[next(stream)] = None
    return list(found)


def copying_pair(characters: Sequence[str], callsigns: Sequence[str], random: Random) -> PaperPair:
    """Random characters to repeat. It stands in for pretraining on general text, and holds no instruction."""

    def piece() -> str:
        pool = random.choice(
            [characters, characters, characters, "0123456789", "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        )
        return "".join(random.choices(pool, k=random.randint(1, 4)))

    clauses = ["".join(piece() for _ in range(random.randint(1, 4))) for _ in range(random.choice([1, 1, 2, 2, 3, 4]))]
    callsign = random.choice(callsigns)[:-3] + f"{random.randrange(1000):03}"
    said = list(clauses)
    for _ in range(random.choice([0, 1, 1, 2])):  # without things to skip, a model learns to copy by position alone
        said.insert(random.randrange(len(said)), random.choice(SMALL_TALK))
    return PaperPair("，".join([callsign, *said]), "，".join([*clauses, callsign]))


def keywords(text: str) -> Readback:
    """The callsign is what follows the last comma. The rest goes through the pilot's own reader of standard phrases."""
    body, _, callsign = text.rpartition("，")
    return Readback(segment(text), callsign, [command for command in read(body) if command.action != "remark"])
