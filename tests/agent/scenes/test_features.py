import numpy as np
import pytest
from matplotlib.path import Path as Outline

from agent.scenes import pairs
from agent.scenes.features import NAMES, measure
from agent.scenes.picture import Picture
from agent.scenes.sector import Sector
from agent.scenes.slices import complete

ANYWHERE = Sector()


def picture(*states):
    """Each state is lat, lon, altitude, track, speed and vertical rate."""
    return Picture(np.array([f"A{n}" for n in range(len(states))]), *np.array(states, dtype=float).T)


def measured(now, sector=ANYWHERE, before=None):
    pictures = [(0, now)] if before is None else [(-120, before), (0, now)]
    return dict(zip(NAMES, complete(measure(0, pictures, sector)).features.tolist(), strict=True))


def square(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


@pytest.mark.parametrize("west", [10, 179.5, -0.5])
def test_a_head_on_pair_is_seen_coming_wherever_it_is(west):
    # 60 NM apart and closing at 900 kt, they are within 10 NM after 3 min 20 s.
    east = (west + 1 + 180) % 360 - 180
    values = measured(picture([0, west, 35_000, 90, 450, 0], [0, east, 35_000, 270, 450, 0]))
    assert [values[f"close_in_{minutes}_min"] for minutes in (2, 4, 10)] == [0, 1, 1]
    assert (values["conflicts_25_to_40_nm"], values["conflicts_40_to_70_nm"], values["close_pairs"]) == (0, 1, 0)
    assert values["heading_variance"] == pytest.approx(1)
    assert (values["flight_time_min"], values["flight_distance_nm"]) == (4, 30)


@pytest.mark.parametrize(
    ("altitude_ft", "rate_fpm", "conflicts"), [(35_975, 0, 0), (37_000, -1_000, 1), (35_000, 1_000, 0)]
)
def test_a_conflict_depends_on_the_levels_to_come(altitude_ft, rate_fpm, conflicts):
    values = measured(picture([0, 0, 35_000, 90, 450, 0], [0, 0.5, altitude_ft, 270, 450, rate_fpm]))
    assert values["conflicts_25_to_40_nm"] == conflicts


def test_dynamic_density_counts_changes_over_two_minutes():
    before = picture([0, 0, 30_000, 355, 400, 0], [2, 0, 30_000, 355, 400, 0], [4, 0, 30_000, 0, 400, 0])
    now = picture([0.2, 0, 31_000, 5, 400, 900], [2.2, 0, 30_100, 25, 420, 0])
    values = measured(now, before=before)
    names = ("heading_changes", "level_changes", "speed_changes", "climbing", "entered", "left")
    assert [values[name] for name in names] == [1, 1, 1, 1, 0, 1]


def test_neighbours_interact_and_parked_aircraft_do_not():
    near = [[0, 0, 9_000, 0, 250, 0], [0, 0.05, 9_500, 90, 300, 1_500], [0, 0.2, 9_000, 90, 300, 1_500]]
    values = measured(picture(*near, [0, 0, 0, 0, 0, 0], [0, 0.001, 0, 0, 10, 0]))
    assert [values[f"{kind}_interactions"] for kind in ("heading", "vertical", "speed")] == [1, 1, 1]
    assert (values["nearest_under_5_nm"], values["nearest_5_to_10_nm"], values["close_pairs"]) == (2, 1, 2)
    assert (values["aircraft"], values["aircraft_below_fl100"], values["on_ground"]) == (3, 3, 2)


def test_a_sector_counts_its_own_aircraft_and_those_about_to_enter():
    sector = Sector(outline=[[square(0, 0, 2, 2)]], floor_ft=20_000)
    inside, below, coming = [1, 1, 30_000, 0, 300, 0], [1, 1, 10_000, 0, 300, 0], [1, -0.3, 30_000, 90, 300, 0]
    values = measured(picture(inside, below, coming), sector)
    assert (values["aircraft"], values["inflow_in_2_min"], values["inflow_in_5_min"]) == (1, 0, 1)


def test_an_outline_agrees_with_matplotlib():
    random = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    star = np.c_[np.cos(angles), np.sin(angles)] * random.uniform(1, 3, (30, 1))
    hole = square(-0.5, -0.5, 0.5, 0.5)
    places = random.uniform(-3.5, 3.5, (4_000, 2))
    expected = Outline(star).contains_points(places) & ~Outline(hole).contains_points(places)
    found = Sector(outline=[[star.tolist(), hole]]).contains(picture(*([lat, lon, 0, 0, 0, 0] for lon, lat in places)))
    assert np.mean(found != expected) < 0.003


def test_an_outline_may_cross_the_antimeridian():
    sector = Sector(outline=[[square(179, 0, -179, 1)]])
    found = sector.contains(picture(*([0.5, lon, 0, 0, 0, 0] for lon in (179.5, -179.5, 180.5, 0, 178))))
    assert found.tolist() == [True, True, True, False, False]


def test_the_size_of_a_slice_changes_nothing(monkeypatch):
    crowd = picture(*np.random.default_rng(1).uniform([0, 0, 3e4, 0, 300, -1e3], [2, 2, 36e3, 360, 500, 1e3], (60, 6)))
    whole = measured(crowd)
    monkeypatch.setattr(pairs, "PAIRS_A_SLICE", 100)
    assert measured(crowd) == whole
    assert whole["close_in_10_min"] > 10
