import pytest

from agent.debrief import Debrief
from agent.launch.spawn import in_thread
from bridge.aviation.geometry import moved

THRESHOLD = (50.0, 0.0)
CHART = {
    "title": "Testfield",
    "frequency": "120.1",
    "sector": [[49.5, -1], [49.5, 1], [50.5, 1], [50.5, -1]],
    "runways": {"27": {"lat": 50, "lon": 0, "course_deg": 270}},
    "fixes": {"EAST": [50.3, 0.9], "WEST": [50.3, -0.9]},
    "stations": [
        {"role": "tower", "name": "Test Tower", "frequency": "120.1"},
        {"role": "centre", "name": "Test Control", "frequency": "130.1"},
    ],
}


class Run:
    """Plays the simulator and the controller to a real daemon."""

    def __init__(self, daemon, client):
        self.client, self.record = client, daemon.record

    def chart(self, **changes):
        self.client.control(chart=CHART | changes)

    @staticmethod
    def flying(callsign, **fields):
        cruise = {"lat": 50.3, "lon": 0.5, "altitude_ft": 20000, "track_deg": 270, "groundspeed_kt": 300}
        return {"callsign": callsign, "frequency": "120.1", "type": "A320", **cruise, **fields}

    def on_final(self, callsign, miles, **fields):
        lat, lon = moved(THRESHOLD, 90, miles)
        return self.flying(callsign, **{"lat": lat, "lon": lon, "altitude_ft": max(318 * miles, 0)} | fields)

    def on_ground(self, callsign, along_nm=0, aside_nm=0.0, knots=0, **fields):
        lat, lon = moved(moved(THRESHOLD, 270, along_nm), 0, aside_nm)
        return self.flying(callsign, lat=lat, lon=lon, altitude_ft=0, groundspeed_kt=knots, on_ground=True, **fields)

    def show(self, first_s, last_s, *aircraft):
        for second in range(first_s, last_s + 1, 5):
            self.client.traffic(second, aircraft)

    def say(self, text, frequency="120.1"):
        return self.client.ask(text, frequency=frequency)

    def say_as_instructor(self, text):
        id = self.client.say(text, frequency="120.1", speaker="instructor")
        while getattr(self.client.receive(60), "id", None) != id:
            pass

    def debrief(self, **options):
        self.client.control(wait=True)
        return Debrief(self.record, **options)

    def faults(self, **options):
        return [(each.kind, each.form, *each.callsigns) for each in self.debrief(**options).review.faults]


@pytest.fixture
def run(tmp_path, listener):
    with in_thread(tmp_path / "r.db", listener=listener, scene_period_s=0) as daemon, daemon.client() as client:
        made = Run(daemon, client)
        made.chart()
        yield made
