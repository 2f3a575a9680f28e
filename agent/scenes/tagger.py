"""Follows one exercise's traffic and tags its scenes."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from agent.scenes.features import AGES_S, COUNT, NAMES, WHOLE_SECTOR, known_after, measure
from agent.scenes.library import Library
from agent.scenes.metric import FAMILIAR_AMONG, Metric, distances, nearest_episodes, vote
from agent.scenes.picture import Picture
from agent.scenes.slices import Sliced, complete
from agent.scenes.wording import READABLE, Shown, likeness
from bridge.errors import PilotseatError
from bridge.messages.scenes import Likeness, Match, SceneTag, SimilarScene
from bridge.traffic import Aircraft

# The tagger keeps a picture from each step of this length, and ignores the other updates.
STEP_S = 30
REASONS = 3
# Two scenes taken at random are about 1.4 apart.
MATCHES: dict[Match, float] = {"close": 0.5, "fair": 0.9, "loose": np.inf}


class Tagging:
    """One tag in the making. It owns its inputs, so it can be put aside between steps, or dropped."""

    def __init__(self, work: Sliced[SceneTag]) -> None:
        self._work = work
        self._tag: SceneTag | None = None

    def step(self) -> SceneTag | None:
        """Work for about a millisecond. Gives the `scene` message's fields once they are ready."""
        if self._tag is None:
            try:
                next(self._work)
            except StopIteration as finished:
                self._tag = finished.value
        return self._tag

    def finish(self) -> SceneTag:
        if self._tag is None:
            self._tag = complete(self._work)
        return self._tag


class Tagger:
    def __init__(self, library: Library, period_s: float = 30.0, neighbours: int = 5) -> None:
        if not (period_s > 0 and neighbours > 0):
            raise PilotseatError("the period between scene tags and the number of similar scenes must be above zero")
        self._library = library
        self._period_s = period_s
        self._neighbours = neighbours
        self._kept: deque[tuple[float, Picture]] = deque(maxlen=AGES_S[-1] // STEP_S + 2)
        self._seen_s = -np.inf

    def see(self, time: float, aircraft: Sequence[Aircraft]) -> Tagging | None:
        """Take in a traffic picture. A tag is due for the first, and then once a period of the simulator's time."""
        before_s, self._seen_s = self._seen_s, time
        if not 0 <= time - before_s <= 2 * AGES_S[-1]:
            self._kept.clear()
        keep = not self._kept or time // STEP_S > before_s // STEP_S
        due = not self._kept or time // self._period_s > before_s // self._period_s
        if not (keep or due):
            return None
        picture = Picture.of(aircraft)
        if not (self._kept or len(picture)):
            return None
        if keep:
            self._kept.append((time, picture))
        return Tagging(self._tag(time, [*self._kept, (time, picture)])) if due else None

    def _tag(self, time: float, pictures: list[tuple[float, Picture]]) -> Sliced[SceneTag]:
        library, scenes, about = self._library, self._library.scenes, self._library.about
        features, roles = yield from measure(time, pictures, about.sector)
        now = Shown(features, pictures[-1][1], roles)
        distance = yield from distances(library.points, library.metric.place(features))
        if library.metric.forecasts:
            features = np.append(features, (yield from library.routes.forecast(now.flying, about.sector)))
        if library.metric.odds.size:
            chances = library.metric.chances(features)
            label, confidence = int(chances.argmax()), float(chances.max())
        else:
            label, confidence = vote(distance, library.label, library.labelled)
        yield
        nearest = nearest_episodes(distance, scenes.timeline_s, max(self._neighbours, FAMILIAR_AMONG))
        known = known_after(time - pictures[0][0])
        strangeness = library.metric.strangeness(features, scenes.features[nearest[:FAMILIAR_AMONG]], known)
        unfamiliar = bool(strangeness > library.metric.familiar_within)
        similar: list[SimilarScene] = []
        for scene in nearest[: self._neighbours]:
            yield
            then = scenes.shown(scene)
            similar.append(
                {
                    "id": scenes.id(scene),
                    "time": scenes.time(scene),
                    "distance": round(float(distance[scene]), 4),
                    "match": "loose" if unfamiliar else _match(distance[scene]),
                    "label": about.classes[library.label[scene]],
                    "why": _why(library.metric, now, then),
                    "aircraft": then.picture.describe(),
                    "aircraft_count": int(then.features[COUNT]),
                    "outside": then.outside,
                    "done": scenes.done(scene),
                    "next": scenes.next(scene),
                }
            )
        return {
            "time": time,
            "label": about.classes[label],
            "confidence": 0.0 if unfamiliar else round(confidence, 2),
            "unfamiliar": unfamiliar,
            "aircraft_count": int(features[COUNT]),
            "library": {"name": about.name, "simulated": about.simulated, "labels": about.labels},
            "similar": similar,
        }


def _match(distance: float) -> Match:
    return next(name for name, within in MATCHES.items() if distance < within)


def _why(metric: Metric, now: Shown, then: Shown) -> list[Likeness]:
    """The readable features that weigh in the metric, stand out in both scenes and differ little. One of each kind."""
    ours, theirs = metric.standardise(now.features), metric.standardise(then.features)
    weight = np.sqrt(np.linalg.norm(metric.projection, axis=1))
    score = weight * (1 + np.minimum(np.abs(ours), np.abs(theirs))) * np.exp(-4 * np.abs(ours - theirs))
    score[COUNT] *= 0.1  # it is shown anyway, and names nobody
    score[WHOLE_SECTOR:] *= 0.3
    by_kind: dict[str, str] = {}
    shared = READABLE[(now.features[READABLE] > 0) & (then.features[READABLE] > 0)]  # a lack is no reason
    for index in shared[np.argsort(-score[shared], kind="stable")].tolist():
        by_kind.setdefault("count" if index == COUNT else NAMES[index].split("_")[0], NAMES[index])
    return [likeness(feature, now, then) for feature in list(by_kind.values())[:REASONS]]
