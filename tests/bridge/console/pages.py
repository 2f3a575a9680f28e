"""What the console's tests share: traffic, and a user's hands."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect
from websockets.sync.client import connect

from tools.chromium import on_scope

CHART = {
    "title": "Test sector",
    "frequency": "120.35",
    "fixes": {"DOGAR": [40.3, 116.9], "VYK": [39.6, 116.2]},
    "sector": [[39, 115], [41, 115], [41, 118], [39, 118]],
}
MARKUP = "<img src=x onerror=alert(1)>"


def aircraft(callsign, lat, lon, altitude_ft, track_deg=90, **more):
    cruising = {"groundspeed_kt": 450, "vertical_rate_fpm": 0, "type": "A320", "frequency": "120.35"}
    placed = {"callsign": callsign, "lat": lat, "lon": lon, "altitude_ft": altitude_ft, "track_deg": track_deg}
    return placed | cruising | more


TRAFFIC = [aircraft("CES5424", 40, 116, 27600), aircraft("BAW123", 40.5, 117, 24000)]


def block(callsign):
    """The text of an aircraft's data block, as a JavaScript expression."""
    lines = f"scope.tracks.get({json.dumps(callsign)})?.block?.lines"
    return f"{lines}.map((runs) => runs.map(([text]) => text).join('')) ?? null"


def transmit(page, text):
    expect(page.locator("#link")).to_have_class("up")
    page.fill("#instruction", text)
    page.press("#instruction", "Enter")


def click_aircraft(page, callsign):
    page.click("#scope", position=on_scope(page, f"scope.tracks.get({json.dumps(callsign)}).screen"))


def fetch(site, path, method="GET", body=None, **headers):
    with closing(HTTPConnection(urlsplit(site.address).netloc, timeout=60)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def live(site, role="trainee", **headers):
    return connect(f"ws{site.address.removeprefix('http')}/live/{role}", additional_headers=headers, proxy=None)


def next_on(page, topic, **having):
    while True:
        for message in json.loads(page.recv(60)):
            if message["topic"] == topic and having.items() <= message.items():
                return message
