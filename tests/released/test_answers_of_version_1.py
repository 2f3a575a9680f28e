"""pilotseat 0.1.0 made `v1/class`: two trainees' recordings that begin in the same minute, a library of them in that
order with 16 answers in use, and the same folder after it was rebuilt with the recordings the other way round."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from agent.scenes import Library
from agent.scenes.past import RUN_S
from bridge.errors import PilotseatError
from training.cli.scenes import app
from training.scenes.labelling import Labelling
from training.scenes.store import FORMER


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1") / "class", tmp_path / "class"))
    return labels("scenes")


def labels(folder):
    """By what each labelled scene shows."""
    library = Library.load(folder)
    return {
        (library.scenes.time(scene), str(library.scenes.picture(scene).states[:, :3].round(2).tolist())): (
            library.about.classes[library.label[scene]]
        )
        for scene in np.flatnonzero(library.labelled)
    }


def build(*arguments, out="scenes"):
    return CliRunner().invoke(app, ["scenes", *arguments, "--out", out, "--replace"], catch_exceptions=False).stdout


def test_opening_them_changes_nothing(stored):
    before = {path: path.read_bytes() for path in Path("scenes").iterdir()}
    labelling = Labelling(Path("scenes"))
    assert labelling.standing() == {"current": True, "usable": 16, "aside": 0, "replaces": 0}
    assert labelling.question()["answered"] == 16
    assert {path: path.read_bytes() for path in Path("scenes").iterdir()} == before


def test_answers_follow_their_scenes_through_every_rebuild(stored):
    assert "uses your 16 answers" in build("ben.db", "anna.db")
    assert labels("scenes") == stored
    Path("scenes", FORMER).unlink()
    assert "8 more are about scenes that it lacks" in build("anna.db")
    build(str(Path(__file__).with_name("v1") / "tower.db"), "ben.db", "anna.db")
    Labelling(Path("scenes")).apply()
    assert labels("scenes") == stored


def test_answers_that_version_1_left_on_the_wrong_scenes_go_back(stored):
    Labelling(Path("rebuilt")).apply()
    assert labels("rebuilt") == stored


def test_a_table_of_labels_keeps_its_ids(stored):
    answers = json.loads(Path("scenes/answers.json").read_text())["answers"]
    rows = [f"{answer['id']},{answer['label']}" for answer in answers if answer["label"]]
    Path("labels.csv").write_text("\n".join(["id,label", *rows]))
    for _ in range(2):
        build("ben.db", "anna.db", "--labels", "labels.csv")
        assert labels("scenes") == stored
    Path("labels.csv").write_text("\n".join(["id,label", *(row for row in rows if "Z-2" in row)]))
    with pytest.raises(PilotseatError, match="an id of version 1, and several runs"):
        build("ben.db", "anna.db", "--labels", "labels.csv", out="elsewhere")


def test_an_id_does_not_depend_on_the_order_of_the_files(stored):
    build("ben.db", "anna.db", out="other")
    old, new = (Library.load(folder).scenes for folder in ("scenes", "other"))
    assert np.count_nonzero(old.timeline_s < 2 * RUN_S) != np.count_nonzero(new.timeline_s < 2 * RUN_S)
    assert sorted(map(old.id, range(len(old)))) == sorted(map(new.id, range(len(new))))
