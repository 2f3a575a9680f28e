"""Makes the default scene library from simulated traffic: python -m tools.make_scene_library [FOLDER]"""

import itertools
import sys
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from agent.scenes import DEFAULT_LIBRARY
from agent.scenes.library import About
from agent.scenes.sector import Sector
from training.scenes.history import cut
from training.scenes.labels import derive_labels
from training.scenes.learn import VARIANCE, make_library
from training.scenes.simulate import KINDS, Airspace, simulate

FLIGHTS_AN_HOUR = (8, 16, 25, 40, 70)
FIRST_DAY_S = datetime(2025, 1, 1, 8, tzinfo=UTC).timestamp()


def main(folder: Path) -> None:
    tables, clearances = [], []
    for day, (kind, rate) in enumerate(itertools.product(KINDS.values(), FLIGHTS_AN_HOUR)):
        states, cleared = simulate(Airspace(*kind, rate), FIRST_DAY_S + day * 86_400, minutes=100, seed=day)
        tables.append(states.assign(flight=states["flight"] + day * 10_000))
        clearances += cleared
    scenes = cut(pd.concat(tables, ignore_index=True), clearances, Sector(), every_s=180)
    labels = derive_labels(scenes)
    about = About(
        name="simulated", simulated=True, labels="derived", classes=labels.classes, sector=Sector(), variance=VARIANCE
    )
    make_library(about, scenes, labels.codes).save(folder, replace=folder == DEFAULT_LIBRARY)
    print(f"{len(scenes)} scenes in {folder}; {labels.note}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_LIBRARY)
