"""What goes into the listener and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.phraseology.grammar import Doubt
from agent.phraseology.tokens import Token, tokenize
from agent.phraseology.words import Language, Words
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command, Direction
from bridge.messages import TextSource
from bridge.traffic import Aircraft


@dataclass(frozen=True)
class Transmission:
    """A controller's words and what the listener may use to understand them."""

    text: str
    traffic: Sequence[Aircraft] | None = None  # who can hear it; None when there is no list
    last_addressed: Aircraft | None = None  # whose fixes and runways apply when no callsign is said
    asked_for: str | None = None  # the action that `last_addressed` asked to hear again; a bare value answers it
    language: Language | None = None  # of the dialogue so far; it settles text with no words, such as 7500
    source: TextSource | None = None  # how the text was made, if the sender knows
    chart: Chart | None = None

    @cached_property
    def tokens(self) -> Sequence[Token]:
        return tokenize(self.text)

    @cached_property
    def _spelled(self) -> tuple[list[str], dict[str, str]]:
        """The chart's fixes and names that stand in the text."""
        assert self.chart
        said = self.text.upper() + "".join([token.key if token.exact else " " for token in self.tokens])
        names = {name: fix for name, fix in self.chart.fix_names.items() if name.upper() in said}
        return [fix for fix in self.chart.fixes if fix in said], names

    def with_chart(self, aircraft: Aircraft) -> Aircraft:
        """With the chart's fixes too. There may be hundreds, so beside its own list they count only as spelled."""
        if self.chart is None or not self.chart.fixes:
            return aircraft
        has_own = aircraft.fixes or aircraft.fix_names
        fixes, names = self._spelled if has_own else (self.chart.fixes, self.chart.fix_names)
        known = {
            "fixes": [*dict.fromkeys([*(aircraft.fixes or ()), *fixes])],
            "fix_names": names | (aircraft.fix_names or {}),
        }
        return aircraft.model_copy(update=known)


@dataclass(frozen=True)
class Addressee:
    aircraft: Aircraft  # from the traffic list, or with only the ICAO callsign when there is no list
    words: Words  # the callsign that ends the reply


@dataclass(frozen=True)
class Heard:
    """A transmission as understood."""

    language: Language
    addressees: tuple[Addressee, ...] = ()  # none: nobody here; several: they fit equally well
    for_others: bool = False  # it names an aircraft that is not here, or is a broadcast
    commands: tuple[Command, ...] = ()  # what was understood for sure, in the order said
    doubts: tuple[Doubt, ...] = ()  # actions to ask for again; "all" when nothing could be made out
    unknown_fixes: tuple[str, ...] = ()  # clearly said, but not among the aircraft's fixes
    broadcast: bool = False  # to all stations
    others: "tuple[Heard, ...]" = ()  # what the same transmission goes on to tell other aircraft
    side: Direction | None = None  # of the turn to a heading that is in doubt
