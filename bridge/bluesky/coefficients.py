"""The performance of every aircraft type, which BlueSky would spend half of each start working out from OpenAP."""

import json
import warnings
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

from bridge.files.output import write_over


def coefficients_path(workdir: Path) -> Path:
    return workdir / "cache" / f"coefficients-{version('bluesky-simulator')}-{version('openap')}.json"


def use_kept_coefficients(workdir: Path) -> None:
    """Before `bluesky.init`. The first start works them out, and keeps them."""
    from bluesky import pathfinder, settings

    pathfinder.init(workdir)
    settings.init()  # BlueSky's traffic reads the settings as it is imported

    from bluesky.traffic.performance.openap import coeff

    if not (path := coefficients_path(workdir)).exists():
        write_over(path, json.dumps(vars(coeff.Coefficient())).encode())
    kept = SimpleNamespace(**json.loads(path.read_bytes()))
    coeff.Coefficient = lambda: kept
    warnings.simplefilter("ignore")  # as the real one does, on which BlueSky's arithmetic relies to be quiet
