import numpy as np
import pytest

from agent.scenes.sector import Sector
from training.scenes.build import read_history
from training.scenes.identity import Seen


@pytest.fixture(scope="module")
def some(tracks):
    return tracks[tracks["timestamp"] < "2024-03-14 08:25"]


@pytest.fixture(scope="module")
def lasting(some):
    """The flights that are long enough to be known by their tracks alone."""
    return some[some.groupby("icao24")["icao24"].transform("size") > 6]


def history(folder, *tables):
    for number, table in enumerate(tables):
        table.to_csv(folder / f"{number}.csv")
    read = read_history([folder / f"{number}.csv" for number in range(len(tables))], Sector(), 300)
    return read.scenes, read.left_out


def ids(scenes):
    return list(map(scenes.id, range(len(scenes))))


def unaddressed(table):
    """As another source has it, whose clock is a little off."""
    return table.drop(columns="icao24").assign(timestamp=table["timestamp"] + np.timedelta64(3, "s"))


OTHERS = {
    "by callsign": unaddressed,
    "by flight number": lambda table: unaddressed(table).assign(callsign="X" + table["callsign"]),
    "by an id of its own": lambda table: unaddressed(table).assign(flight_id="F" + table["icao24"]),
}


@pytest.mark.parametrize("other", OTHERS)
def test_a_flight_in_two_sources_is_one_aircraft(other, lasting, tmp_path):
    alone, _ = history(tmp_path, lasting)
    both, left_out = history(tmp_path, OTHERS[other](lasting), lasting)
    assert ids(both) == ids(alone)
    assert np.array_equal(both.outcome, alone.outcome, equal_nan=True)
    assert left_out["the same flight in another source"] > 0.8 * len(lasting)


def test_one_source_takes_a_flight_on_from_another(some, tmp_path):
    early = some["timestamp"] < "2024-03-14 08:12"
    whole, _ = history(tmp_path, some)
    joined, _ = history(tmp_path, some[early], some[~early].drop(columns="icao24"))
    assert (ids(joined), len(joined.track_callsign)) == (ids(whole), len(whole.track_callsign))


def test_a_callsign_is_taken_from_the_source_that_has_one(lasting, tmp_path):
    both, _ = history(tmp_path, lasting.drop(columns="callsign"), unaddressed(lasting))
    assert ids(both) == ids(history(tmp_path, lasting)[0])


def test_other_aircraft_stay_apart(some, tmp_path):
    count = len(history(tmp_path, some)[0].picture(2))
    formation = some.assign(icao24="f" + some["icao24"].str[1:])
    namesakes = some.drop(columns="icao24").assign(latitude=some["latitude"] + 5)
    for others in ([formation, some.drop(columns="icao24")], [namesakes]):
        assert len(history(tmp_path, some, *others)[0].picture(2)) == 2 * count


def test_an_answer_keeps_its_scene_when_a_better_source_comes(some, tmp_path):
    first, _ = history(tmp_path, some.drop(columns="icao24").assign(latitude=some["latitude"] + 0.005))
    later, _ = history(tmp_path, some)
    assert Seen.of(first, 2).among(later) == [2]
