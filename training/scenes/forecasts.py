"""Past scenes' forecasts by routes, made as they would be live: without the flights of their own time."""

from dataclasses import replace

import numpy as np

from agent.scenes.features import NAMES
from agent.scenes.metric import EPISODE_S
from agent.scenes.past import Scenes
from agent.scenes.picture import Floats
from agent.scenes.routes import Routes
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from training.scenes.examples import Examples


def with_forecasts(scenes: Scenes, sector: Sector) -> Scenes:
    """After their other features."""
    routes = Routes.of(scenes)
    rows = [_features(scenes, scene, sector, routes, at_s, at_s) for scene, at_s in enumerate(scenes.timeline_s)]
    return replace(scenes, features=np.array(rows))


def held_out(test: Examples, scenes: Scenes, sector: Sector, routes: Routes) -> Examples:
    """Some of the scenes, with the forecasts that they have when nothing of their whole block of time is known."""
    block_s = test.timeline_s[0], test.timeline_s[-1]
    rows = [
        _features(scenes, scene, sector, routes, *block_s)
        for scene in np.searchsorted(scenes.timeline_s, test.timeline_s)
    ]
    return replace(test, features=np.array(rows))


def _features(scenes: Scenes, scene: int, sector: Sector, routes: Routes, first_s: float, last_s: float) -> Floats:
    shown = scenes.shown(scene)
    forecast = complete(routes.forecast(shown.flying, sector, (first_s - EPISODE_S, last_s + EPISODE_S)))
    return np.append(shown.features[: len(NAMES)], forecast)
