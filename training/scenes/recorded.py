"""A pilotseat recording as history: its traffic, and the clearances that were really given."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from agent.scenes.past import RUN_S
from agent.scenes.picture import QUANTITIES
from bridge.messages import Response, Traffic
from bridge.recording import Recording
from training.scenes.interventions import Intervention

# Traffic that comes more often adds nothing to a scene.
KEEP_EVERY_S = 10


@dataclass
class _Run:
    """An exercise, from its start or a reset to the next."""

    origin_s: float  # where the exercise's elapsed time 0 lies on the timeline
    kept_s: float = -np.inf


def read_recording(path: Path, run_numbers: Iterator[int]) -> tuple[pd.DataFrame, list[Intervention]]:
    """Reports as `read_tracks` gives them, and clearances. A run's clock starts at the minute it was recorded."""
    runs: dict[str, _Run] = {}
    values, callsigns, clearances = array("d"), [], []
    with Recording(path) as recording:
        for event in recording.events(topics=("traffic", "reply", "reset", "expire")):
            run = runs.get(event.exercise)
            if event.topic in ("reset", "expire"):
                runs.pop(event.exercise, None)
            elif event.topic == "reply":
                reply = Response.model_validate(event.fields)
                if run and reply.callsign and reply.commands:
                    moment_s, text = run.origin_s + event.elapsed_s, reply.instruction
                    clearances.append(
                        Intervention(moment_s, reply.callsign.upper(), "clearance", reply.commands, text, text)
                    )
            elif run is None or event.elapsed_s // KEEP_EVERY_S > run.kept_s // KEEP_EVERY_S:
                if run is None:
                    origin_s = next(run_numbers) * RUN_S + event.wall // 60 * 60 - event.elapsed_s
                    run = runs[event.exercise] = _Run(origin_s)
                run.kept_s = event.elapsed_s
                for aircraft in Traffic.model_validate(event.fields).aircraft:
                    callsigns.append(aircraft.callsign.upper())
                    values.append(run.origin_s + event.elapsed_s)
                    values.extend(
                        np.nan if (value := getattr(aircraft, name)) is None else value for name in QUANTITIES
                    )
    reports = pd.DataFrame(np.reshape(values, (-1, 1 + len(QUANTITIES))), columns=["timeline_s", *QUANTITIES])
    names = pd.Series(callsigns, dtype="string")
    return reports.assign(callsign=names, airframe=names, addressed=True), clearances
