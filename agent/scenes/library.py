"""Past scenes, with their labels, what was done in them, and the metric that compares them."""

import hashlib
import io
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgpack
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from agent.scenes.features import NAMES, measure
from agent.scenes.metric import Metric
from agent.scenes.picture import QUANTITIES, Floats, Integers, Mask, Picture
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from bridge.errors import PilotseatError, explain
from bridge.files.output import write_new, write_over

DEFAULT_LIBRARY = Path(__file__).parent / "default"
FILE_NAME = "library.npz"
VERSION = 2
# The outcome of a scene is how many pairs come newly close within this time.
OUTCOME_S = 600
DONE_WITHIN_S = 300
MAX_DONE = 20
# A moment on a library's timeline is its Unix time plus this for each run, so that simultaneous exercises stay apart.
RUN_S = 30_000_000_000
MOMENT = r"\d{8}T\d{6}Z"  # with which a scene's id begins

LabelSource = Literal["derived", "file", "controller"]


def time_of(id: str) -> float:
    """The Unix time in a scene's id, or NaN."""
    with suppress(ValueError):
        if moment := re.match(MOMENT, id):
            return datetime.fromisoformat(moment[0]).timestamp()
    return np.nan


class About(BaseModel):
    name: str
    simulated: bool
    labels: LabelSource
    classes: list[str]
    sector: Sector
    variance: float  # the share that the principal components keep
    features: list[str] = NAMES


@dataclass(frozen=True)
class Scenes:
    timeline_s: Floats  # ascending
    features: Floats
    callsigns: NDArray[np.str_]
    aircraft_starts: Integers  # each scene's first row in the next two, and then their length
    aircraft_callsign: Integers
    aircraft_states: Floats
    done_timeline_s: Floats
    done_callsign: Integers
    done_starts: Integers  # each intervention's first byte in the next, and then its length
    done_packed: NDArray[np.uint8]
    outcome: Floats  # NaN where the recording ends too soon to tell

    def __len__(self) -> int:
        return len(self.timeline_s)

    def time(self, scene: int) -> float:
        return float(self.timeline_s[scene] % RUN_S)

    def id(self, scene: int) -> str:
        """Its time and a digest of its traffic, so the same in whichever library it is."""
        picture = self.picture(scene)
        places = np.rint(picture.states[:, :3].astype(float) * [100, 100, 0.01]).astype(int).tolist()
        content = msgpack.packb(sorted(zip(picture.callsigns.tolist(), places, strict=True)))
        digest = hashlib.sha256(content).hexdigest()[:8]
        return f"{datetime.fromtimestamp(self.time(scene), UTC):%Y%m%dT%H%M%SZ}-{digest}"

    def at(self, time: float) -> list[int]:
        """The scenes of that Unix time: one of each run at most."""
        moments_s = np.arange(self.timeline_s[-1] // RUN_S + 1) * RUN_S + time
        scenes = np.searchsorted(self.timeline_s, moments_s).clip(max=len(self) - 1)
        return list(map(int, scenes[self.timeline_s[scenes] == moments_s]))

    def named(self, id: str) -> list[int]:
        """The scenes with that id: several, where runs show the very same at the same time."""
        return [scene for scene in self.at(time_of(id.upper())) if self.id(scene).upper() == id.upper()]

    def picture(self, scene: int) -> Picture:
        rows = self._rows(scene)
        return Picture(self.callsigns[self.aircraft_callsign[rows]], *self.aircraft_states[rows].T)

    def done(self, scene: int) -> list[dict[str, Any]]:
        """What the scene's aircraft were told, or were seen to do, in the minutes after it."""
        now_s = float(self.timeline_s[scene])
        interventions = np.arange(*np.searchsorted(self.done_timeline_s, [now_s, now_s + DONE_WITHIN_S]))
        interventions = interventions[
            np.isin(self.done_callsign[interventions], self.aircraft_callsign[self._rows(scene)])
        ]
        return [
            {
                "after_s": round(float(self.done_timeline_s[intervention]) - now_s, 1),
                "callsign": str(self.callsigns[self.done_callsign[intervention]]),
                **msgpack.unpackb(
                    self.done_packed[self.done_starts[intervention] : self.done_starts[intervention + 1]].tobytes()
                ),
            }
            for intervention in interventions[:MAX_DONE]
        ]

    def _rows(self, scene: int) -> slice:
        return slice(self.aircraft_starts[scene], self.aircraft_starts[scene + 1])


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
        scenes, odds = self.scenes, self.metric.odds
        lengths = {len(self.points), len(self.label), len(self.labelled), len(scenes.outcome)}
        if not (
            lengths == {len(scenes), len(scenes.aircraft_starts) - 1}
            and scenes.aircraft_states.shape == (len(scenes.aircraft_callsign), len(QUANTITIES))
            and scenes.aircraft_callsign.max(initial=0) < len(scenes.callsigns)
            and 0 <= self.label.min() <= self.label.max() < len(self.about.classes)
            and self.labelled.any()
            and (not odds.size or (odds.shape[0] == len(NAMES) + 2 and odds.shape[1] <= len(self.about.classes)))
            and np.isfinite(odds).all()
            and np.isfinite(self.points).all()
        ):
            raise ValueError("its arrays disagree")
        complete(measure(0, [(0, scenes.picture(0))], self.about.sector))
        scenes.done(0)


def _from_version_1(arrays: dict[str, Any]) -> dict[str, Any]:
    """It did not keep what happened next, and its scenes always voted."""
    return arrays | {"outcome": np.full(len(arrays["timeline_s"]), np.nan), "odds": np.empty((0, 0))}
