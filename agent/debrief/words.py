"""The report's words, in one language and one system of units."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agent.debrief.findings import Finding
from agent.debrief.phraseology import Departure
from agent.debrief.rubric import Result
from agent.phraseology.phrases import say
from agent.phraseology.words import Language
from agent.replay.times import clock
from bridge.aviation.commands import Command
from bridge.aviation.levels import METRIC_FEET, nearest_metric
from bridge.aviation.units import METRES_PER_FOOT, NM_PER_KM
from bridge.files.settings import read_toml

ON_LEVEL_FT = 40


class Wording(dict[str, str]):
    def __init__(self, language: Language, *, metric: bool = False) -> None:
        both = read_toml(Path(__file__).with_name("wording.toml"))
        super().__init__({key: forms[language == "zh"] for key, forms in both.items()})
        self.language, self.metric = language, metric

    def distance(self, miles: float) -> str:
        number, unit = (miles / NM_PER_KM, "km") if self.metric else (miles, "nm")
        return f"{round(number, 1) + 0:g} {self[unit]}"

    def height(self, feet: float) -> str:
        number, unit = (feet * METRES_PER_FOOT, "m") if self.metric else (feet, "ft")
        return f"{round(number, -1):.0f} {self[unit]}"

    def level(self, feet: float) -> str:
        """A metric level that is flown in feet is the level that it stands for."""
        metres = nearest_metric(feet)
        on_level = self.metric and abs(METRIC_FEET[metres] - feet) <= ON_LEVEL_FT
        return f"{metres} {self['m']}" if on_level else self.height(feet)

    def duration(self, seconds: float) -> str:
        minutes, second = divmod(abs(whole := round(seconds)), 60)
        parts = [f"{minutes} {self['min']}"] * bool(minutes) + [f"{second} {self['s']}"] * bool(second or not minutes)
        return "-" * (whole < 0) + " ".join(parts)

    def text_of(self, item: dict[str, Any]) -> str:
        """Of a part of a scene's tag, which comes with its own words."""
        texts = item.get("metric", item) if self.metric else item
        return str(texts["text_zh" if self.language == "zh" else "text"])

    def commands(self, commands: Iterable[Command]) -> str:
        return self._list(say(command, self.language).text for command in commands)

    def departed(self, departures: Iterable[Departure]) -> str:
        return self._list(self[kind].format(words) for kind, words in departures)

    def verdict(self, result: Result) -> str:
        if result.unmarked:
            return self[result.unmarked]
        if result.failed_for:
            return self["failed_for"].format(self._list(self[kind].lower() for kind in result.failed_for))
        if result.too_low:
            return self["too_low"]
        return "" if result.passed is None else self["passed" if result.passed else "failed"]

    def sentence(self, finding: Finding) -> str:
        facts = {name: self._fact(name, value) for name, value in finding.facts.items()}
        sequel = self["below_minimum.lowest"] if "lowest_ft" in facts else ""
        return (self[f"{finding.kind}.{finding.form}"] + sequel).format(*finding.callsigns, **facts)

    def _list(self, items: Iterable[str]) -> str:
        return ("；" if self.language == "zh" else "; ").join(dict.fromkeys(items))

    def _fact(self, name: str, value: Any) -> str:
        match name.rpartition("_")[2]:
            case "nm":
                return self.distance(value)
            case "ft":
                return self.height(value) if name == "apart_ft" else self.level(value)
            case "s":
                return self.duration(value)
            case "time":
                return clock(value)
            case "word":
                return self[value]
            case "departures":
                return self.departed(value)
        return str(value)
