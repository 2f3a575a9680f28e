"""The table of standard phrases, from phrases.txt."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from agent.phraseology.slots import SLOTS, Fields, Slot
from agent.phraseology.words import Language
from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.traits import Traits

MODIFIERS = ("when", "until", "detail")
# Several phrases make one command of these: a station and its frequency, a route and its runway.
IN_PARTS = frozenset({"contact", "taxi", "cross"})


@dataclass(frozen=True, eq=False)
class Phrase:
    key: str
    action: str  # or one of MODIFIERS
    fixed: Fields
    slot: Slot | None
    wordings: dict[Language, list[str]]
    forward: bool = False  # a modifier of the next command, not of the last
    details: tuple[str, ...] = ()  # the actions that it is a detail of

    @cached_property
    def traits(self) -> Traits | None:
        """Of its action; None for a modifier."""
        return None if self.action in MODIFIERS else ACTIONS[cast(Action, self.action)]

    @cached_property
    def on_a_runway(self) -> bool:
        return self.traits is not None and self.traits.value == "runway"

    @cached_property
    def is_echo(self) -> bool:
        return self.traits is not None and self.traits.value == "echo"

    @cached_property
    def repeats_words(self) -> bool:
        """Its value is free words, and no name."""
        return self.slot in (SLOTS["words"], SLOTS["in_words"])

    @cached_property
    def takes_name(self) -> bool:
        return self.slot is not None and self.slot.is_name

    @cached_property
    def needs_value(self) -> bool:
        wording = self.wordings["en"][0]
        return self.slot is not None and not wording.find("[") < wording.find("{}") < wording.find("]")


def _fixed(settings: list[str]) -> Fields:
    fields: Fields = dict(setting.split("=") for setting in settings)
    fields |= {name: True for name, value in fields.items() if value == "true"}
    if "when" in fields:
        fields["when"] = {"event": fields["when"]}
    return fields


def _load() -> dict[str, Phrase]:
    phrases = {}
    for line in Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            key, gives, slot, english, chinese = (cell.strip() for cell in line.split("|"))
            action, *settings = gives.split()
            wordings: dict[Language, list[str]] = {"en": english.split(" / "), "zh": chinese.split(" / ")}
            fixed = _fixed(settings)
            details = tuple(fixed.pop("of").split(",")) if action == "detail" else ()
            phrase = Phrase(key, action, fixed, SLOTS[slot] if slot else None, wordings, action == "when", details)
            phrases[key] = phrase
            if action in MODIFIERS:  # also said on the other side of its command
                twin = replace(phrase, key=key + ("_last" if phrase.forward else "_first"), forward=not phrase.forward)
                phrases[twin.key] = twin
    return phrases


PHRASES = _load()
