"""Times a live tag against a library of 100,000 scenes, and the building of a library.

python -m tools.bench_scenes [TRACKS]      Without TRACKS, it builds from a simulated day.
"""

import gc
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from agent.scenes import Library, Tagger
from bridge.traffic import Aircraft
from training.scenes.examples import codes_of
from training.scenes.forecasts import with_forecasts
from training.scenes.learn import make_library
from training.scenes.simulate import Airspace, simulate

SCENES, TAGS = 100_000, 60


def enlarged(library, aircraft=200):
    """The library's scenes over and over, each a little changed and with many aircraft to describe."""
    scenes, random = library.scenes, np.random.default_rng(0)
    pick = np.arange(SCENES) % len(scenes)
    scenes = replace(
        scenes,
        timeline_s=scenes.timeline_s[0] + 60.0 * np.arange(SCENES),
        features=(scenes.features[pick] * random.uniform(0.8, 1.2, (SCENES, scenes.features.shape[1]))).astype("f4"),
        aircraft_starts=np.arange(SCENES + 1) * aircraft,
        aircraft_callsign=np.tile(np.arange(aircraft, dtype=np.int32), SCENES),
        aircraft_states=np.broadcast_to(scenes.aircraft_states[0], (SCENES * aircraft, 6)),
        aircraft_roles=np.tile(np.resize(scenes.aircraft_roles, aircraft), SCENES),
        **{name: getattr(scenes, name)[pick] for name in ("outcome", "next_callsigns", "next_nearest")},
    )
    large = replace(library, scenes=scenes, label=library.label[pick], labelled=library.labelled[pick])
    print(f"Tags against {large.points.shape[0]:,} scenes of {large.points.shape[1]} components:")
    return large


def clocks():
    return np.array([time.thread_time(), time.perf_counter()])


def time_tags(library, count):
    random, tagger = np.random.default_rng(count), Tagger(library)
    totals, slices = [], []
    for tag in range(TAGS if count < 1_000 else 6):
        states = random.uniform([33, 112, 20_000, 0, 350, -1_500], [36, 116, 40_000, 360, 500, 1_500], (count, 6))
        names = ("lat", "lon", "altitude_ft", "track_deg", "groundspeed_kt", "vertical_rate_fpm")
        aircraft = [Aircraft(callsign=f"T{n}", **dict(zip(names, row, strict=True))) for n, row in enumerate(states)]
        marks = [clocks()]
        tagging, fields = tagger.see(30.0 * tag, aircraft), None
        marks.append(clocks())
        while fields is None:
            fields = tagging.step()
            marks.append(clocks())
        totals.append(marks[-1] - marks[0])
        slices += list(np.diff(marks, axis=0))
    for clock, tag, step in zip(("CPU", "wall"), 1e3 * np.transpose(totals), 1e3 * np.transpose(slices), strict=True):
        print(
            f"{count:5,} aircraft, {clock:4}: a tag takes {np.median(tag):.1f} ms (worst {tag.max():.1f}); "
            f"a slice {np.median(step):.2f} ms (99% {np.quantile(step, 0.99):.2f}, worst {step.max():.2f})"
        )


def time_build(tracks, folder):
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("pilotseat-train"), "scenes", tracks, "--out", folder]
    print(subprocess.run(command, check=True, capture_output=True, text=True).stdout, end="")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"The build took {time.perf_counter() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU "
        f"and {usage.ru_maxrss / 1024:.0f} MB"
    )


def main(scratch):
    tracks = sys.argv[1] if len(sys.argv) > 1 else scratch / "day.csv"
    if len(sys.argv) == 1:
        states, _ = simulate(Airspace(80, 30_000, 40_000, 0.3, 70), 1_735_689_600, minutes=17 * 60, seed=1)
        states.rename(columns={"timeline_s": "time"}).to_csv(tracks, index=False)
    time_build(tracks, scratch / "built")
    library = Library.load()
    scenes = with_forecasts(library.scenes, library.about.sector)
    library = enlarged(make_library(library.about, scenes, codes_of(library)))
    assert library.metric.forecasts  # as one that was built from tracks does
    print(f"Its routes have {len(library.routes.cells):,} points.")  # which loading a library works out
    gc.freeze()  # the daemon has not loaded pandas and scikit-learn for the collector to walk
    for count in (20, 200, 2_000):
        time_tags(library, count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
