"""One transmission and what came of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.debrief.findings import Excuse
from agent.debrief.phraseology import Departure
from agent.phraseology.tokens import language_of
from agent.readback.heard import Heard
from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.clearances import tuned
from bridge.messages import Fields

# For the time that a transmission takes: the radio's usual rates, and a pause to key the microphone.
WORDS_PER_S, CHARACTERS_PER_S, KEYING_S = 2.5, 4.0, 0.5


@dataclass(eq=False)
class Exchange:
    """An instruction and its reply, or a call with no instruction."""

    elapsed_s: float
    said: Fields
    heard: Heard | None = None
    recognised: bool = False  # from speech, so its words are the recogniser's
    to_mute: bool = False  # to an aircraft whose radio has failed
    confirmed: bool = False  # the controller's own words bear out what was heard
    departures: list[Departure] = field(default_factory=list)
    standard: str = ""
    error: str = ""  # the kind of error injected into the readback
    caught: bool = False
    caught_after_s: float | None = None
    conflicts: list[Fields] = field(default_factory=list)

    @property
    def instruction(self) -> str:
        return str(self.said.get("instruction", ""))

    @property
    def by_instructor(self) -> bool:
        return self.said.get("speaker") == "instructor"

    @property
    def by_trainee(self) -> bool:
        return self.heard is not None and not self.by_instructor

    @property
    def excuse(self) -> Excuse | None:
        """For whatever is found in it."""
        return "instructors_own" if self.by_instructor else None

    @property
    def frequency(self) -> str | None:
        return tuned(self.said["frequency"])

    @property
    def addressed(self) -> str | None:
        """Whom the controller called, whoever answered."""
        named = self.heard.addressees if self.heard else ()
        return named[0].aircraft.callsign if len(named) == 1 else self.said["callsign"]

    @property
    def actions(self) -> set[Action]:
        """That the controller gave."""
        return {command.action for command in self.heard.commands} if self.heard else set()

    @property
    def kind(self) -> str:
        """The reply's own, or else `call`, `distress` or `unheard`."""
        if self.heard:
            return str(self.said["kind"])
        return str(self.said["type"]) if self.said.get("type") in ("unheard", "distress") else "call"

    @property
    def misheard(self) -> bool:
        """The pilot should have understood, and did not. Who is to blame is for the instructor to say."""
        if self.heard is None or self.to_mute or self.heard.broadcast:
            return False
        if self.kind == "say_again":  # which is also the right answer to a bare "negative"
            return bool(self.heard.doubts) or "negative" not in self.actions
        only_dialogue = bool(self.actions) and all(each.traits.role == "dialogue" for each in self.heard.commands)
        return self.kind == "silence" and len(self.heard.addressees) != 1 and not only_dialogue

    @property
    def lost(self) -> bool:
        """Nothing of it reached the crew."""
        return self.misheard and not self.actions - {"affirm", "negative"}

    @property
    def airtime_s(self) -> float:
        return _airtime_s(self.instruction) + _airtime_s(self.said["spoken"])


def channels_of(commands: Iterable[Fields]) -> set[str]:
    """Of recorded commands, which need not be valid today."""
    known = (command["action"] for command in commands if command["action"] in ACTIONS)
    return {ACTIONS[action].channel or action for action in known}


def _airtime_s(text: str) -> float:
    if not text:
        return 0.0
    if language_of(text) == "zh":
        return KEYING_S + len(re.findall(r"\w", text)) / CHARACTERS_PER_S
    return KEYING_S + len(re.findall(r"\d|[^\W\d]+", text)) / WORDS_PER_S
