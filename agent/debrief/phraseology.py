"""Where a controller left standard phraseology. A list of known departures, so it misses some and is no examiner."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from agent.phraseology.phrases import say
from agent.phraseology.words import Words, join
from agent.readback.heard import Heard
from bridge.aviation.commands import Command

MOST_ITEMS = 3
CHATTER = re.compile(
    r"\b(?:uh+|um+|er|erm|ah|ok|okay|yeah|yep|please|alright|all right|you know|for me|go ahead and|let's|gonna)\b"
    r"|嗯|呃|那个|麻烦|好的|好吧|一下|[吧啊呀哈](?=\W|$)"
)
# Said as in everyday speech, these are easily taken for other digits.
PLAIN_DIGITS = re.compile(r"(?:航向|应答机|海压)[洞幺两三四五六拐八九]*([零一二七])")
CONTROLLERS_FORMS = {"will report": "report", "holding position": "hold position", "going around": "go around"}


class Departure(NamedTuple):
    kind: str  # a key of the report's wording
    words: str = ""


def departures(text: str, heard: Heard, *, confirmed: bool = True, recognised: bool = False) -> list[Departure]:
    """Of a transmission that one aircraft understood.

    Unless the text has `confirmed` what was heard, only what shows in the text itself is found. Of `recognised` speech,
    nothing is found that a recogniser could have misspelt or dropped.
    """
    if len(heard.addressees) > 1 or heard.doubts or not _instructions(heard):
        return []
    said = unicodedata.normalize("NFKC", text).lower()
    found = []
    if chatter := dict.fromkeys(CHATTER.findall(said)):
        found.append(Departure("chatter", ", ".join(chatter)))
    if not recognised and (digit := PLAIN_DIGITS.search(said)):
        found.append(Departure("plain_digit", digit[1]))
    if re.search(r"ready for take.?off|after take.?off", said):
        found.append(Departure("takeoff"))
    routed = any(command.action == "route_clearance" for command in heard.commands)
    if confirmed and sum(map(_to_be_set, heard.commands)) > MOST_ITEMS and not routed:
        found.append(Departure("too_many"))
    if confirmed and not recognised:
        found += _left_unsaid(said, heard)
    return list(dict.fromkeys(found))


def _left_unsaid(said: str, heard: Heard) -> Iterator[Departure]:
    """A correction needs neither the callsign nor the whole phrase."""
    if any(command.traits.role == "dialogue" for command in heard.commands):
        return
    if not heard.addressees:
        yield Departure("no_callsign")
    for command in _instructions(heard):
        keywords = command.traits.keywords
        if keywords and not re.search(keywords[heard.language == "zh"], said):
            yield Departure("keyword", say(command, heard.language).text)
        elif (
            command.action == "level"
            and command.is_flight_level
            and heard.language == "en"
            and not re.search(r"flight.?level|\bfl ?\d", said)
        ):
            yield Departure("flight_level")


def standard_wording(heard: Heard, name: Words) -> str:
    text = join([name, *(say(command, heard.language) for command in _instructions(heard))], heard.language).text
    for pilots, controllers in CONTROLLERS_FORMS.items():
        text = text.replace(pilots, controllers)
    return text


def _instructions(heard: Heard) -> list[Command]:
    return [command for command in heard.commands if command.traits.role != "dialogue" and command.action != "traffic"]


def _to_be_set(command: Command) -> bool:
    """It has a value of its own for the crew to remember. A rate or a pressure goes with its level."""
    return command.traits.misread and command.traits.keywords is not None
