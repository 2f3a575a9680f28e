import pytest
from typer.testing import CliRunner

from training.cli.scenes import app
from training.scenes.simulate import Airspace, simulate

START_S = 1_710_403_200  # 14 March 2024, 08:00 UTC
TRAFFIC_NAMES = {
    "lat": "latitude",
    "lon": "longitude",
    "altitude_ft": "altitude",
    "track_deg": "track",
    "groundspeed_kt": "groundspeed",
    "vertical_rate_fpm": "vertical_rate",
}


@pytest.fixture(scope="session")
def flown():
    """Ninety minutes of simulated states."""
    return simulate(Airspace(50, 30_000, 35_000, 0.5, 45), START_S, minutes=90, seed=3)[0]


@pytest.fixture(scope="session")
def tracks(flown):
    """The same, as the `traffic` package writes them."""
    table = flown.rename(columns=TRAFFIC_NAMES).round(5)
    moments = table.pop("timeline_s").astype(int).astype("datetime64[s]")
    addresses = table.pop("flight").map("{:06x}".format)
    return table.assign(timestamp=moments, icao24=addresses)


@pytest.fixture(scope="session")
def train():
    """Runs `pilotseat-train` and gives what it printed."""

    def run(*arguments, typed=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
