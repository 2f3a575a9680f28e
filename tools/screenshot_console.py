"""Photograph every page of the console during a real exercise. docs/images/console.png is its `instructor-en.png`.

Usage: python -m tools.screenshot_console FOLDER
"""

import shutil
import sys
import tempfile
from pathlib import Path

from agent.exercise import running
from agent.launch.console import console
from agent.scenes import DEFAULT_LIBRARY
from bridge.console.labelling import labelling_app
from bridge.console.live import DaemonAddress
from bridge.console.server import serving
from bridge.flying.exercise import load_exercise
from bridge.messages import Traffic
from tools.chromium import chromium, on_scope
from training.scenes.labelling import Labelling

WRONG_DIGIT = {"next_error": "wrong_digit"}
# An exercise, the aircraft to select, and at each time of its clock an instruction or a control.
PLAYS = {
    "en": (
        "approach-en",
        "DLH9CK",
        [
            (5, "Speedbird 12A descend to 3000 feet, QNH 1013"),
            (30, "Ryanair 82 runway 27 cleared for take-off"),
            (95, "Speedbird 12A turn right heading 240, cleared ILS approach runway 27"),
            (170, "Ryanair 82 climb flight level 100"),
            (240, "KLM 1071 reduce speed 220 knots"),
            (260, "Easy 45 reduce speed 110 knots"),
            (300, "Easy four five, descend flight level eight zero"),
            (345, WRONG_DIGIT),
            (345, "Delta 270 descend flight level 110"),
            (355, "Negative, descend flight level 110"),
            (375, "Lufthansa nine charlie kilo, descend flight level eight zero, turn right heading one seven zero"),
            (400, None),
        ],
    ),
    "zh": (
        "area-zh",
        "CES5424",
        [
            (120, "四川8812，直飞魏县"),
            (250, "南方3101，上到13100"),
            (300, "海南7801，马赫数0.82"),
            (400, WRONG_DIGIT),
            (400, "东方5442，下到8900"),
            (470, "东方五四两四，上到九千二保持"),
            (500, None),
        ],
    ),
}


def play(run, steps):
    with run.daemon.client(topics=["echo.traffic"]) as client:
        for time_s, step in steps:
            client.control(simulator={"paused": False, "pace": 40, "until_s": time_s})
            while not (isinstance(message := client.receive(), Traffic) and message.time >= time_s):
                pass
            if isinstance(step, str):
                client.ask(step)
            elif step:
                client.control(**step)
        client.control(simulator={"pace": 1, "until_s": None})


def photograph(page, link, path, then=lambda: None):
    page.goto(link)
    while not on_scope(page, "scope.tracks.size"):
        page.wait_for_timeout(200)
    then()
    page.wait_for_timeout(1500)
    page.screenshot(path=path)


def exercise_pages(page, language, work, out):
    name, callsign, steps = PLAYS[language]

    def select():
        on_scope(page, f"scope.onclick('{callsign}')")

    with (
        running(load_exercise(name), work / f"{name}.db", paused=True) as run,
        console(DaemonAddress(run.daemon.inbound, run.daemon.outbound), work) as site,
    ):
        play(run, steps)
        photograph(page, site.link("/instructor"), out / f"instructor-{language}.png", select)
        photograph(page, site.link(), out / f"trainee-{language}.png", lambda: page.keyboard.type("4"))
        photograph(page, site.link(), out / f"scene-{language}.png", page.locator(".card").first.click)
        photograph(page, site.link("/replay"), out / f"replay-{language}.png", lambda: page.fill("#scrubber", "350"))


def labelling_page(page, language, work, out):
    labelling = Labelling(shutil.copytree(DEFAULT_LIBRARY, work / language))
    for _ in range(50):  # answers by the number of aircraft, to have a curve to show
        question = labelling.question()
        labelling.answer(question["id"], labelling.classes[len(question["aircraft"]) > 15])
    with serving(labelling_app(labelling)) as site:
        photograph(page, site.link(), out / f"labelling-{language}.png")


def main():
    with tempfile.TemporaryDirectory() as work, chromium() as browser:
        for language in PLAYS:
            with browser.new_page(viewport={"width": 1600, "height": 900}, locale=language) as page:
                page.on("pageerror", lambda error: print(error.stack))
                exercise_pages(page, language, Path(work), Path(sys.argv[1]))
                labelling_page(page, language, Path(work), Path(sys.argv[1]))


if __name__ == "__main__":
    main()
