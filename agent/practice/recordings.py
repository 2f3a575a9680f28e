"""A moment of a recording, with the plans and the clearances of its flights."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from agent.practice.briefings import Briefing
from agent.practice.exercise import FOLLOWED_MIN, MINUTES, Moment
from agent.replay.times import clock
from agent.scenes.picture import Picture
from agent.scenes.tracks import Track
from bridge.aviation.chart import Chart
from bridge.aviation.performance import TYPES
from bridge.errors import PilotseatError
from bridge.messages import Call, Fields, Traffic
from bridge.messages.controls import CockpitReport
from bridge.recording import Recording, choose_run
from bridge.recording.reader import Event

EVERY_S = 5  # of a recording's pictures


def of_recording(path: Path, exercise: str | None, run: int | None, at_s: float, minutes: float = MINUTES) -> Moment:
    """`at_s` counts from the start of the run. The exercise has the run's own chart and minima."""
    status: Fields = {}
    pictures: list[Event] = []
    said: list[Event] = []
    with Recording(path) as recording:
        chosen = choose_run(recording, exercise, run)
        if not 0 <= at_s <= (length_s := chosen.end_s - chosen.start_s):
            raise PilotseatError(f"run {chosen.number} of {path} lasts {clock(length_s)}, so it has no {clock(at_s)}")
        for event in chosen.events(recording, ("traffic", "status", "reply", "call", "control")):
            if event.elapsed_s > at_s + 60 * (minutes + FOLLOWED_MIN):
                break
            if event.topic == "status":
                status |= {name: value for name, value in event.fields.items() if value}
            elif event.topic != "traffic":
                said += [event] * (event.elapsed_s >= 0)
            elif 0 <= event.elapsed_s <= at_s:
                pictures = [event]  # what the scope showed at that moment
            elif event.elapsed_s > at_s and (not pictures or event.elapsed_s >= pictures[-1].elapsed_s + EVERY_S):
                pictures.append(event)

    tracks, briefings = _flights(pictures, said, 60 * minutes)
    chart, minima = Chart.model_validate(status.get("chart", {})), status.get("minima", {})
    minute, second = divmod(int(at_s), 60)
    moment = f"{minute}:{second:02d}"
    chart = chart.model_copy(
        update={"name": f"{path.stem[:80]} {moment}", "title": f"{chart.title[:80]} {moment}".strip()}
    )
    pilot = {name: minima[name] for name in ("separation_nm", "separation_ft") if name in minima}
    return Moment(f"{path.name}, run {chosen.number}, at {moment}", chart, tracks, pilot, briefings)


def _flights(pictures: list[Event], said: list[Event], within_s: float) -> tuple[list[Track], dict[str, Briefing]]:
    """Those that are in the air at the first picture, or within that time of it."""
    rows: dict[str, list[list[float]]] = defaultdict(list)
    briefings: dict[str, Briefing] = defaultdict(Briefing)
    start_s = pictures[0].elapsed_s if pictures else 0
    # The simulator tells what a new aircraft is cleared to just after it first shows it.
    in_order = sorted([*said, *pictures], key=lambda event: event.elapsed_s + (event.topic == "traffic"))
    for event in in_order:
        after_s = event.elapsed_s - start_s
        if event.topic in ("reply", "call") and (call := Call.model_validate(event.fields)).callsign:
            briefings[call.callsign].cleared(after_s + event.fields.get("delay_s", 0), call.commands)
        elif event.topic == "control":
            for report in map(CockpitReport.model_validate, event.fields.get("cockpit") or ()):
                briefings[report.callsign].reported(after_s, report)
        elif event.topic == "traffic":
            aloft = {one.callsign: one for one in Traffic.model_validate(event.fields).aircraft if not one.on_ground}
            picture = Picture.of(list(aloft.values()))
            picture = picture[picture.airborne]
            for callsign, state in zip(picture.callsigns.tolist(), picture.states.tolist(), strict=True):
                if callsign in rows or after_s <= within_s:
                    rows[callsign].append([after_s, *state])
                    briefings[callsign].aircraft = briefings[callsign].aircraft or aloft[callsign]
    types = {name: each.aircraft.type for name, each in briefings.items() if each.aircraft}
    tracks = [
        Track(name, (table := np.array(each))[:, 0], table[:, 1:], types[name] if types[name] in TYPES else None)
        for name, each in rows.items()
    ]
    return tracks, {name: briefings[name] for name in rows}
