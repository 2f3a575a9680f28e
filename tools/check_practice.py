"""How closely BlueSky flies a library's hardest moments again: python -m tools.check_practice LIBRARY [COUNT]"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from agent.practice import MINUTES, exercise_of_moment, hardest, of_scene
from agent.scenes import Library
from bridge.aviation.geometry import distance_nm
from bridge.flying.exercise import load_exercise
from bridge.flying.fleet import Fleet
from tools.flying import Flights


def errors(library, scene, path):
    """Miles and feet from each aircraft of the later scenes to where it is flown; NaN if it is not there."""
    path.write_bytes(exercise_of_moment(of_scene(library, scene)))
    flights, scenes = Flights(load_exercise(path), fleet=Fleet), library.scenes
    after_s = scenes.timeline_s - scenes.timeline_s[scene]
    for later in np.flatnonzero((after_s > 0) & (after_s < 60 * MINUTES)):
        flights.fly(round(after_s[later] - flights.time))
        picture = scenes.picture(later)
        picture = picture[picture.airborne]
        for callsign, (lat, lon, feet) in zip(picture.callsigns, picture.states[:, :3].tolist(), strict=True):
            if cockpit := flights.fleet.cockpits.get(callsign):
                yield distance_nm(cockpit.state.position, (lat, lon)), abs(cockpit.state.altitude_ft - feet)
            else:
                yield np.nan, np.nan


def main(folder, count=1):
    library = Library.load(folder)
    with tempfile.TemporaryDirectory() as scratch:
        chosen = hardest(library, int(count))
        table = np.array([row for scene in chosen for row in errors(library, scene, Path(scratch, "past.toml"))])
    print(f"{len(table):,} positions, {np.isnan(table[:, 0]).sum()} of them not flown")
    for name, (miles, feet) in zip(("median", "95%", "worst"), np.nanquantile(table, [0.5, 0.95, 1], 0), strict=True):
        print(f"{name:7}{miles:5.2f} NM {feet:6.0f} ft")


if __name__ == "__main__":
    main(*sys.argv[1:])
