"""Past scenes, with their labels, what was done in them, and the metric that compares them."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from agent.scenes.features import NAMES, measure
from agent.scenes.metric import Metric
from agent.scenes.past import MAX_NEXT, OUTCOME_S, Scenes
from agent.scenes.picture import QUANTITIES, Floats, Integers, Mask
from agent.scenes.routes import FORECAST, Routes
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from bridge.errors import PilotseatError, explain
from bridge.files.output import write_new, write_over

DEFAULT_LIBRARY = Path(__file__).parent / "default"
FILE_NAME = "library.npz"
VERSION = 2
LabelSource = Literal["derived", "file", "controller"]


class About(BaseModel):
    name: str
    simulated: bool
    labels: LabelSource
    classes: list[str]
    sector: Sector
    variance: float  # the share that the principal components keep
    features: list[str] = NAMES


@dataclass(frozen=True)
class Library:
    about: About
    scenes: Scenes
    metric: Metric
    label: Integers  # of each scene, as an index into `about.classes`
    labelled: Mask  # False where the label is only the model's own
    version: int = VERSION  # of the file that it was read from

    @cached_property
    def points(self) -> Floats:
        """The scenes in the learned metric."""
        return self.metric.place(self.scenes.features)

    @cached_property
    def routes(self) -> Routes:
        return Routes.of(self.scenes)

    @cached_property
    def identity(self) -> dict[str, str]:
        digest = hashlib.sha256(self.about.model_dump_json().encode())
        for array in (self.scenes.timeline_s, self.metric.projection, self.label):
            digest.update(array.tobytes())
        return {"name": self.about.name, "hash": digest.hexdigest()[:16]}

    def save(self, folder: Path, *, replace: bool = False) -> None:
        arrays = {**vars(self.scenes), **vars(self.metric), "label": self.label, "labelled": self.labelled}
        packed = io.BytesIO()
        np.savez_compressed(packed, version=VERSION, about=np.bytes_(self.about.model_dump_json().encode()), **arrays)
        if replace:
            write_over(folder / FILE_NAME, packed.getvalue())
        else:
            write_new({folder / FILE_NAME: packed.getvalue()})

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Library":
        """The library in a folder, or the simulated one that ships with pilotseat."""
        return cls.read(Path(folder or DEFAULT_LIBRARY) / FILE_NAME)

    @classmethod
    def read(cls, path: Path) -> "Library":
        if not path.is_file():
            raise PilotseatError(f"{path.parent} holds no scene library. `pilotseat-train scenes` makes one")
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                if (version := int(stored["version"])) > VERSION:
                    raise PilotseatError(
                        f"{path} is a version {version} scene library; this pilotseat reads up to {VERSION}"
                    )
                arrays = dict(stored) if version == VERSION else _from_version_1(dict(stored))
                library = cls(
                    About.model_validate_json(stored["about"].item()),
                    Scenes(*(arrays[field.name] for field in fields(Scenes))),
                    Metric(*(arrays[field.name] for field in fields(Metric))),
                    stored["label"],
                    stored["labelled"],
                    version,
                )
            library._check()
        except ValidationError as error:
            raise PilotseatError(f"{path} is damaged: {explain(error)}") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
            raise PilotseatError(f"{path} is damaged, or is not a scene library") from error
        return library

    def _check(self) -> None:
        """Fail now on what would fail a tag, and do the slow preparations that would delay the first."""
        if self.about.features != NAMES:
            raise PilotseatError(f"the scene library {self.about.name!r} has other features: build it again")
        scenes = self.scenes
        if not (scenes.is_consistent() and self._fits_its_scenes()):
            raise ValueError("its arrays disagree")
        complete(measure(0, [(0, scenes.picture(0))], self.about.sector))
        if self.metric.forecasts:
            complete(self.routes.forecast(scenes.shown(0).flying, self.about.sector))
        scenes.done(0)
        scenes.next(0)

    def _fits_its_scenes(self) -> bool:
        """Whether the labels and the metric do."""
        odds, features, classes = self.metric.odds, self.scenes.features.shape[1], len(self.about.classes)
        odds_fit = not odds.size or (len(odds) - 2 in (len(NAMES), features) and odds.shape[1] <= classes)
        return bool(
            len(self.points) == len(self.label) == len(self.labelled) == len(self.scenes)
            and 0 <= self.label.min() <= self.label.max() < classes
            and self.labelled.any()
            and features in (len(NAMES), len(NAMES) + len(FORECAST))
            and odds_fit
            and np.isfinite(odds).all()
            and np.isfinite(self.points).all()
        )


def _from_version_1(arrays: dict[str, Any]) -> dict[str, Any]:
    """It kept no tracks, nor what happened next, nor which aircraft a feature counts, and its scenes always voted."""
    scenes = len(arrays["timeline_s"])
    return arrays | {
        "aircraft_roles": np.zeros(len(arrays["aircraft_callsign"]), dtype=np.uint32),
        "outcome": np.full(scenes, np.nan),
        "outcome_s": np.array(OUTCOME_S),
        "next_callsigns": np.full((scenes, MAX_NEXT, 2), -1, dtype=np.int32),
        "next_nearest": np.zeros((scenes, MAX_NEXT, 3), dtype=np.float32),
        "track_callsign": np.zeros(0, dtype=np.int32),
        "track_starts": np.zeros(1, dtype=int),
        "track_timeline_s": np.zeros(0),
        "track_states": np.zeros((0, len(QUANTITIES)), dtype=np.float32),
        "odds": np.empty((0, 0)),
    }
