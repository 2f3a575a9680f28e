from agent.debrief.pictures import Pictures
from bridge import messages


def test_all_but_the_fixes_is_read_as_it_was_sent():
    shared, place = ["MARLO", "TIMBA"], {"lat": 50.0, "lon": 1.0, "altitude_ft": 9000}
    aircraft = [
        {"callsign": "BAW12", "fixes": shared, "route": shared, **place},
        {"callsign": "DLH9", "fixes": [*shared, "WESKO"], **place},
        {"callsign": "EZY45", "stand": "fixes", **place},
        {"callsign": "KLM7", "fixes": shared},
    ]
    pictures, body = Pictures(), messages.pack({"time": 0, "aircraft": aircraft})
    assert pictures.aircraft(body) == aircraft[:3]
    assert pictures.aircraft(body) == [aircraft[0] | {"fixes": None}, *aircraft[1:3]]
