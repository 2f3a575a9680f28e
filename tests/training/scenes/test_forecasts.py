from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from agent.scenes import Library, Tagger
from agent.scenes.features import NAMES
from agent.scenes.library import About
from agent.scenes.picture import Picture
from agent.scenes.routes import Routes
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from bridge.traffic import Aircraft
from training.scenes.examples import Examples
from training.scenes.forecasts import held_out, with_forecasts
from training.scenes.history import cut
from training.scenes.learn import candidates, make_library
from training.scenes.rules import classify

PERIOD_S = 1_200


def flight(number, start_s, side, lon):
    """North at 6 NM a minute, 30 NM to one side of `lon`. After three minutes it turns to cross it."""
    minutes = np.arange(0, 12.1, 0.5)
    return pd.DataFrame(
        {
            "flight": number,
            "callsign": f"A{number}",
            "timeline_s": start_s + 60 * minutes,
            "lat": np.minimum(minutes, 3) / 10,
            "lon": (lon + side * (0.5 - np.maximum(minutes - 3, 0) / 10) + 180) % 360 - 180,
            "altitude_ft": 30_000.0,
            "track_deg": np.where(minutes < 3, 0, -90 * side % 360),
            "groundspeed_kt": 360.0,
            "vertical_rate_fpm": 0.0,
        }
    )


def pairs_of_flights(lon, count):
    flights = (flight(2 * at + (side > 0), PERIOD_S * at, side, lon) for at in range(count) for side in (-1, 1))
    return cut(pd.concat(flights), [], Sector(), 120)


@pytest.mark.parametrize("lon", [114, 180])
def test_the_forecast_sees_a_turn_that_dead_reckoning_cannot(lon):
    scenes = with_forecasts(pairs_of_flights(lon, 4), Sector())
    assert scenes.features[0, NAMES.index("close_in_10_min")] == 0
    assert scenes.features[0, len(NAMES) :].tolist() == [1, 2]


def test_no_scene_is_forecast_by_its_own_future():
    assert not with_forecasts(pairs_of_flights(0, 1), Sector()).features[0, len(NAMES)]
    scenes = pairs_of_flights(0, 4)
    whole = Examples.of(scenes, np.zeros(len(scenes), int))
    assert not held_out(whole, scenes, Sector(), Routes.of(scenes)).features[0, len(NAMES)]


def test_with_no_guide_it_is_dead_reckoning_however_the_work_is_sliced(monkeypatch):
    routes, random = Routes.of(pairs_of_flights(0, 1)), np.random.default_rng(0)
    states = random.uniform([40, 20, 30_000, 0, 400, 0], [41, 21, 34_000, 360, 480, 0], (60, 6))
    flying = Picture(np.arange(60).astype(str), *states.T)
    places = np.array([flying.after(seconds).states[:, :3] for seconds in range(0, 601, 30)])
    gaps = (places[:, :, None] - places[:, None]) * [60, flying.nm_per_deg_lon.mean(), 1]
    close = (np.hypot(gaps[..., 0], gaps[..., 1]) < 10) & (np.abs(gaps[..., 2]) < 1_500)
    expected = [(close.any(axis=0) & ~close[0]).sum() / 2, 60]
    assert complete(routes.forecast(flying, Sector())).tolist() == expected
    monkeypatch.setattr("agent.scenes.routes.PAIRS_A_SLICE", 500)
    assert complete(routes.forecast(flying, Sector())).tolist() == expected


def test_a_stored_library_tags_by_its_forecast(tmp_path):
    scenes = with_forecasts(pairs_of_flights(0, 20), Sector())
    examples = Examples.of(scenes, codes := (scenes.features[:, len(NAMES)] > 0.5).astype(int))
    about = About(name="a", simulated=True, labels="file", classes=["no", "yes"], sector=Sector(), variance=0.85)
    library = make_library(about, scenes, codes)
    metric = replace(library.metric, odds=candidates(examples)["outlook"].odds)
    replace(library, metric=metric).save(tmp_path)
    assert metric.forecasts
    assert (classify(metric, examples, scenes.features)[0] == codes).all()
    chances = []
    for lat in (0, 20):  # where the routes are, and where they are not
        aircraft = [Aircraft(**fields | {"lat": lat}) for fields in scenes.picture(0).describe()]
        tag = (
            Tagger(replace(Library.load(tmp_path), metric=replace(metric, familiar_within=np.inf)))
            .see(0, aircraft)
            .finish()
        )
        chances.append(tag["confidence"] if tag["label"] == "yes" else 1 - tag["confidence"])
    assert chances[0] > chances[1]
