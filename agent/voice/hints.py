"""The traffic and the chart in radio words."""

import re
from collections.abc import Sequence

from agent.phraseology.callsigns import Airlines
from agent.phraseology.numbers import spell
from bridge.aviation.chart import Chart, Language
from bridge.traffic import Aircraft
from bridge.voice.steering import Hints

MOST_PLACES = 500
_SIDES = {"en": {"L": " left", "C": " center", "R": " right"}, "zh": {"L": "左", "C": "中", "R": "右"}}


def hints_of(airlines: Airlines, traffic: Sequence[Aircraft], chart: Chart | None, language: Language) -> Hints:
    chart = chart or Chart()
    names = dict.fromkeys(
        name for each in traffic for name in (*(each.route or ()), *(each.fix_names or ()), *(each.fixes or ()))
    )
    names |= dict.fromkeys([*(station.name for station in chart.stations), *chart.fix_names, *chart.fixes])
    runways = dict.fromkeys([*chart.runways, *(runway for each in traffic for runway in each.runways or ())])
    return Hints(
        [airlines.words(each, language).spoken for each in traffic],
        [_place(name) for name in [*names][:MOST_PLACES] if language == "zh" or name.isascii()],
        [_runway(runway, language) for runway in runways],
    )


def _place(name: str) -> str:
    """A beacon's letters and a name with digits are spelled out."""
    if re.fullmatch(r"[A-Z]{1,3}|[A-Z]*\d[A-Z\d]*", name):
        return spell(name, "en").spoken
    return name.title() if name.isupper() else name


def _runway(name: str, language: Language) -> str:
    number = spell(name.rstrip("LCR"), language).spoken
    return f"{'跑道' if language == 'zh' else 'runway '}{number}{_SIDES[language].get(name[-1:], '')}"
