"""Files written by pilotseat 0.1.0, which every later version must open. Never write them anew."""

import shutil
from pathlib import Path

import pytest

from agent.debrief import debrief_html
from agent.launch.spawn import in_thread
from agent.readback.heard import Transmission
from agent.readback.listener import Listener
from agent.replay.engine import Replay
from agent.scenes import Library, Tagger
from agent.settings import load_settings
from bridge.errors import PilotseatError
from bridge.flying.exercise import load_exercise
from bridge.messages import Status
from bridge.recording import Recording
from bridge.traffic import Aircraft
from training.readback.recipe import Recipe, load
from training.readback.run import train_model
from training.scenes.labelling import Labelling


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1")


def test_a_recording_replays_and_has_a_debrief(stored, listener):
    with Recording(stored / "tower.db") as recording:
        then = [event.message().commands for event in recording.events("tower", ["reply"])]
        steps = list(Replay(load_listener=lambda *_: listener).run(recording.events()))
    now = [fields["commands"] for step in steps for topic, fields in step.outputs if topic == "reply"]
    assert [len(commands) for commands in then] == [1, 3, 2, 0, 1, 1, 0]
    assert [[(each["action"], each["value"]) for each in commands] for commands in now] == [
        [(each.action, each.value) for each in commands] for commands in then
    ]
    assert "Runway 09, cleared to land, Finnair 62" in debrief_html(stored / "tower.db")


def test_a_daemon_that_was_killed_resumes_with_its_clearances_and_its_open_query(stored, listener):
    with (
        in_thread(stored / "tower.db", listener=listener, limits={"idle_s": 1e10}) as daemon,
        daemon.client("tower", topics=["status"]) as client,
    ):
        confirmed = client.ask("南方6712，是的")
        client.ask("Finnair 62 go around")
        client.control(status=True)
        while not (isinstance(status := client.receive(30), Status) and status.whole):
            assert status is not None
    assert (confirmed.seq, confirmed.commands[0].value) == (8, 9200)
    assert set(status.cleared["CSN6712"]) == {"level", "direct", "speed", "frequency"}
    assert set(status.cleared["FIN62"]) == {"go_around", "frequency"}
    assert status.minima["separation_nm"] == 3


def test_a_library_tags_and_keeps_its_answers(stored):
    aircraft = [Aircraft(callsign="A1", lat=0, lon=0, altitude_ft=33000, track_deg=90, groundspeed_kt=440)]
    assert Tagger(Library.load(stored / "scenes")).see(0, aircraft).finish()["similar"]
    labelling = Labelling(stored / "scenes")
    assert (labelling.classes, labelling.answered) == (["calm", "busy"], 4)


def test_settings_and_an_exercise_open(stored):
    assert load_settings(stored / "pilotseat.toml").scene_period_s == 30
    exercise = load_exercise(stored / "exercise.toml")
    assert (exercise.pilot_settings.language, bool(exercise.flights), bool(exercise.script)) == ("zh", True, True)


def test_a_fine_tuned_model_reads_back_its_centre_s_phrases_and_says_how_to_teach_it_more(stored):
    """This one is tiny, and knows little else."""
    said = ["Swiss 7, take the zorbat lane", "东方5424，去鳌山空域", "Swiss 7, hold at MARLO, left turns"]
    heard = Listener(stored / "model", "cpu").hear([Transmission(text) for text in said])
    assert [[(each.action, each.value) for each in told.commands] for told in heard] == [
        [("remark", "zorbat lane")],
        [("remark", "前往鳌山空域")],
        [("hold", "MARLO")],
    ]
    with pytest.raises(PilotseatError, match="fine-tune the shipped model on its pairs"):
        train_model(load("finetune", Recipe).changed(str(stored / "model"), 1), stored / "more")
