"""What a pilot says besides readbacks, in both languages. The words are in wording.txt."""

from collections.abc import Iterable
from importlib.resources import files

from agent.phraseology.numbers import spell
from agent.phraseology.phrases import say_value
from agent.phraseology.words import Language, Words, join
from bridge.aviation.commands import Command
from bridge.aviation.levels import Terms, level_at
from bridge.aviation.replies import Kind, Reply

_LINES = files("agent.pilot").joinpath("wording.txt").read_text(encoding="utf-8").splitlines()
_ROWS = [[cell.strip() for cell in line.split("|")] for line in _LINES if line and not line.startswith("#")]
WORDINGS: dict[str, dict[Language, list[str]]] = {
    key: {"en": english.split(" / "), "zh": chinese.split(" / ")} for key, english, chinese in _ROWS
}


def phrase(key: str, language: Language, *fillings: Words, variant: int = 0) -> Words:
    wordings = WORDINGS[key][language]
    template = wordings[variant % len(wordings)]
    return Words(*(template.format(*(filling[form] for filling in fillings)) for form in (0, 1)))


def figure(value: float, language: Language, width: int = 1) -> Words:
    return spell(f"{round(value):0{width}d}", language)


def altitude(altitude_ft: float, language: Language, terms: Terms) -> Words:
    return say_value(level_at(altitude_ft, terms), language)


def reply(
    kind: Kind, parts: Iterable[Words], callsign: str, name: Words, language: Language, commands: list[Command]
) -> Reply:
    """A whole transmission, which ends with the callsign."""
    text, spoken = join([*parts, name], language)
    text, spoken = text[:1].upper() + text[1:], spoken[:1].upper() + spoken[1:]
    return Reply(kind=kind, callsign=callsign, text=text, spoken=spoken, commands=commands)
