import json
import shutil

import numpy as np
import pytest

from agent.scenes import DEFAULT_LIBRARY, Library
from bridge.errors import PilotseatError
from training.scenes.labelling import FILE_NAME, Labelling
from training.scenes.terminal import draw


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DEFAULT_LIBRARY, tmp_path / "library")


def answer_by_count(labelling, questions):
    for _ in range(questions):
        question = labelling.question()
        labelling.answer(question["id"], "busy" if len(question["aircraft"]) > 10 else "calm")


def test_a_few_answers_teach_the_library_a_controllers_classes(folder):
    labelling = Labelling(folder, ["calm", "busy"])
    answer_by_count(labelling, 40)
    assert Library.load(folder).about.labels == "derived"
    assert [point["labels"] for point in labelling.curve()] == [20, 30, 40]
    labelling.apply()
    library = Library.load(folder)
    assert (library.about.labels, library.about.classes, library.labelled.sum()) == ("controller", ["calm", "busy"], 40)
    assert np.mean(library.label == (np.diff(library.scenes.aircraft_starts) > 10)) > 0.9


def test_it_resumes_where_it_was_left(folder):
    first = Labelling(folder, ["calm", "busy"])
    answer_by_count(first, 13)
    resumed = Labelling(folder)
    assert resumed.classes == ["calm", "busy"]
    assert resumed.question() == first.question()
    assert (resumed.question()["answered"], len(resumed.question()["votes"])) == (13, 3)


def test_undo_asks_again_and_a_skip_does_not(folder):
    labelling = Labelling(folder)
    assert labelling.undo() is None
    asked = labelling.question()["id"]
    labelling.answer(asked, "routine")
    assert labelling.undo() == asked == Labelling(folder).question()["id"]
    labelling.skip(asked)
    assert (labelling.question()["id"] != asked, labelling.question()["answered"]) == (True, 0)


def test_no_answer_is_lost_to_a_mistake(folder):
    labelling, other = Labelling(folder), Labelling(folder)
    asked = labelling.question()["id"]
    labelling.answer(asked, "routine")
    saved = (folder / FILE_NAME).read_text()
    for mistake, cause in [
        (lambda: labelling.answer(asked, "purple"), "not one of the classes"),
        (lambda: labelling.answer("yesterday", "routine"), "no scene"),
        (labelling.apply, "two classes"),
        (lambda: other.answer(asked, "demanding"), "another labelling"),
        (lambda: Labelling(folder, ["calm", "busy"]), "already has answers of the classes routine"),
    ]:
        with pytest.raises(PilotseatError, match=cause):
            mistake()
    assert (folder / FILE_NAME).read_text() == saved


@pytest.mark.parametrize(("content", "cause"), [('{"version": 2}', "version 2"), ("{", "damaged"), ("[]", "damaged")])
def test_bad_answers_are_refused_by_name(content, cause, folder):
    (folder / FILE_NAME).write_text(content)
    with pytest.raises(PilotseatError, match=cause):
        Labelling(folder)


def test_labelling_in_the_terminal(folder, train):
    printed = train("scenes-label", folder, "--classes", "[calm]，busy", typed="1\nwhat\n1\nu\nBusy\ns\n")
    answers = json.loads((folder / FILE_NAME).read_text())["answers"]
    assert [answer["label"] for answer in answers] == ["[calm]", "busy", None]
    assert "1 [calm]  2 busy" in printed
    assert "'what' is none of the choices" in printed
    assert Library.load(folder).about.labels == "derived"  # two answers are too few to replace its labels unasked
    train("scenes-label", folder, "--apply")
    assert Library.load(folder).about.labels == "controller"


def test_aircraft_in_one_place_are_both_drawn():
    one = {"lat": 1, "lon": 2, "altitude_ft": 35_000, "track_deg": 90, "vertical_rate_fpm": 0}
    other = one | {"altitude_ft": 9_000, "track_deg": 359, "vertical_rate_fpm": -900}
    assert draw([one, other]).renderable.plain == "→350\n↑090-"
