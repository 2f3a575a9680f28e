"""Where a controller left standard phraseology. A list of known departures, so it misses some and is no examiner."""

import re
import unicodedata
from typing import NamedTuple

from agent.phraseology.phrases import say
from agent.phraseology.words import Words, join
from agent.pilot.dialogue import DIALOGUE
from agent.readback.heard import Heard
from bridge.commands import Command

MOST_ITEMS = 3
FLOWN_AT_ONCE = frozenset({"level", "heading", "turn", "speed", "direct", "offset", "contact", "squawk"})

# The words that an instruction of each kind must have, in English and in Chinese.
KEYWORDS = {
    "level": (
        r"climb|descen[dt]|maintain|initial",
        r"上升|下降|上到|下到|[上下]至|保持|高度|[上下]\s*[\d幺两三四五六拐八九]",
    ),
    "heading": (r"heading", r"航向"),
    "turn": (r"degrees", r"度"),
    "speed": (r"speed|knots|kts?\b|mach", r"速|马赫"),
    "direct": (r"direct", r"直[飞飛]"),
    "contact": (r"contact|monitor", r"[联聯][系繫络]|守听"),
    "squawk": (r"squawk", r"[应應]答[机機]|编码"),
    "approach": (r"cleared", r"可以|允许|许可"),
    "land": (r"cleared to land", r"可以(落地|着陆|著陸)"),
    "takeoff": (r"cleared (for )?(immediate )?take.?off", r"可以(立即)?起[飞飛]"),
    "line_up": (r"line.?up", r"[进進]跑道"),
    "go_around": (r"go.?around", r"[复復][飞飛]"),
}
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


def departures(text: str, heard: Heard) -> list[Departure]:
    """Of a transmission that one aircraft understood."""
    if len(heard.addressees) > 1 or heard.doubts or not _instructions(heard):
        return []
    said = unicodedata.normalize("NFKC", text).lower()
    actions = [command.action for command in heard.commands]
    found = [] if heard.addressees or DIALOGUE.intersection(actions) else [Departure("no_callsign")]
    if chatter := dict.fromkeys(CHATTER.findall(said)):
        found.append(Departure("chatter", ", ".join(chatter)))
    if digit := PLAIN_DIGITS.search(said):
        found.append(Departure("plain_digit", digit[1]))
    if sum(action in FLOWN_AT_ONCE for action in actions) > MOST_ITEMS and "route_clearance" not in actions:
        found.append(Departure("too_many"))
    if re.search(r"ready for take.?off|after take.?off", said):
        found.append(Departure("takeoff"))
    for command in _instructions(heard):
        keywords = KEYWORDS.get(command.action)
        if keywords and not re.search(keywords[heard.language == "zh"], said):
            found.append(Departure("keyword", say(command, heard.language).text))
        elif _is_flight_level(command) and heard.language == "en" and not re.search(r"flight.?level|\bfl ?\d", said):
            found.append(Departure("flight_level"))
    return list(dict.fromkeys(found))


def standard_wording(heard: Heard, name: Words) -> str:
    text = join([name, *(say(command, heard.language) for command in _instructions(heard))], heard.language).text
    for pilots, controllers in CONTROLLERS_FORMS.items():
        text = text.replace(pilots, controllers)
    return text


def _instructions(heard: Heard) -> list[Command]:
    return [command for command in heard.commands if command.action not in DIALOGUE | {"traffic"}]


def _is_flight_level(command: Command) -> bool:
    return command.action == "level" and command.unit == "ft" and command.datum == "standard"
