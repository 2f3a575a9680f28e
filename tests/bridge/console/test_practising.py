from pathlib import Path

from playwright.sync_api import expect

from agent.launch.console import console
from agent.launch.spawn import in_thread
from agent.scenes import Library
from bridge.console.live import DaemonAddress
from bridge.flying.exercise import load_exercise

LIBRARY = Path(__file__).parents[2] / "released" / "v1" / "scenes"
FLYING = {"callsign": "BAW123", "type": "B738", "lat": 40, "altitude_ft": 24000, "track_deg": 90, "groundspeed_kt": 400}
# The dates and outcomes on the cards that do not fit, with the longest of each.
CUT_OFF = """[...document.querySelectorAll(".card")].filter((card) => card.offsetParent).flatMap((card) => {
  const [tag, time, facts] = [".tag", "header time", "small"].map((part) => card.querySelector(part));
  [tag.textContent, facts.textContent] = ["demanding", "12 pairs came close in the next 10 min"];
  return [time, facts].filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent);
})"""


def saved(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return load_exercise(path)


def test_a_past_scene_and_a_moment_of_a_replay_are_saved_as_exercises(tmp_path, listener, visit):
    with (
        in_thread(tmp_path / "today.db", listener=listener, scenes=LIBRARY) as daemon,
        daemon.client() as simulator,
        console(DaemonAddress(daemon.inbound, daemon.outbound), tmp_path) as site,
    ):
        page = visit(site.link())
        expect(page.locator("#link")).to_have_class("up")
        simulator.wait_ready()
        for step in range(3):
            simulator.traffic(10 * step, [FLYING | {"lon": 116 + 0.024 * step}])
            simulator.ask("Speedbird 123 say again")
        expect(page.locator("#cards .card").first).to_be_visible()
        for width in (1280, 1400, 1480, 1920):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(CUT_OFF) == []
        page.locator("#cards .card").first.click()
        exercise = saved(page, "#practise-scene", tmp_path)
        assert Library.load(LIBRARY).scenes.named(exercise.chart.name)
        expect(page.locator("#past-practice")).to_contain_text(f"pilotseat exercise {exercise.chart.name}.toml")

        page.goto(site.link("/replay"))
        (flight,) = saved(page, "#practise-moment", tmp_path).flights
        assert (flight.callsign, flight.type, flight.position, flight.altitude_ft) == (
            "BAW123",
            "B738",
            (40, 116),
            24000,
        )
