import json
import shutil

import numpy as np
import pytest

from agent.scenes import DEFAULT_LIBRARY, Library
from bridge.errors import PilotseatError
from training.scenes.labelling import Labelling
from training.scenes.store import ANSWERS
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
    saved = (folder / ANSWERS).read_text()
    for mistake, cause in [
        (lambda: labelling.answer(asked, "purple"), "not one of the classes"),
        (lambda: labelling.answer("yesterday", "routine"), "no scene"),
        (labelling.apply, "two classes"),
        (lambda: other.answer(asked, "demanding"), "answered already"),
        (lambda: other.skip(asked), "answered already"),
        (lambda: other.undo(""), "another window"),
        (lambda: Labelling(folder, ["calm", "busy"]), "already has answers of the classes routine"),
    ]:
        with pytest.raises(PilotseatError, match=cause):
            mistake()
    assert (folder / ANSWERS).read_text() == saved


@pytest.mark.parametrize(("content", "cause"), [('{"version": 3}', "version 3"), ("{", "damaged"), ("[]", "damaged")])
def test_bad_answers_are_refused_by_name(content, cause, folder):
    (folder / ANSWERS).write_text(content)
    with pytest.raises(PilotseatError, match=cause):
        Labelling(folder)


def test_labelling_in_the_terminal(folder, train):
    printed = train("scenes-label", folder, "--classes", "[calm]，busy", typed="1\nwhat\n1\nu\nBusy\ns\n")
    answers = json.loads((folder / ANSWERS).read_text())["answers"]
    assert [answer["label"] for answer in answers] == ["[calm]", "busy", None]
    assert "1 [calm]  2 busy" in printed
    assert "'what' is none of the choices" in printed
    assert Library.load(folder).about.labels == "derived"  # two answers are too few to replace its labels unasked
    train("scenes-label", folder, "--apply")
    assert Library.load(folder).about.labels == "controller"


def test_the_terminal_asks_before_it_replaces_labels(folder, train):
    answer_by_count(Labelling(folder, ["calm", "busy"]), 20)
    labels = Library.load(folder).labelled.sum()
    assert f"Replace {labels} labels of the library with your 20 answers?" in train("scenes-label", folder, typed="q\n")
    assert Library.load(folder).about.labels == "derived"
    assert "uses your 20 answers" in train("scenes-label", folder, typed="q\ny\n")
    assert "uses your 21 answers" in train("scenes-label", folder, typed="1\nq\n")


def test_two_labellings_at_once_keep_each_others_answers(folder):
    both = Labelling(folder, ["calm", "busy"]), Labelling(folder, ["calm", "busy"])
    for labelling in both * 3:
        answer_by_count(labelling, 1)
    assert Labelling(folder).answered == 6


def test_an_open_labelling_updates_the_newer_library_and_only_as_agreed(tracks, train, tmp_path):
    def build(table):
        table.to_csv(tmp_path / "tracks.csv")
        return train("scenes", tmp_path / "tracks.csv", "--out", tmp_path, "--replace")

    build(tracks[tracks["timestamp"] < "2024-03-14 08:50"])
    labelling = Labelling(tmp_path, ["calm", "busy"])
    for label in labelling.classes:
        labelling.answer(labelling.question()["id"], label)
    agreed = labelling.standing()["replaces"]
    assert "2 answers are saved, and not all in use" in build(tracks)
    rebuilt = Library.load(tmp_path)
    with pytest.raises(PilotseatError, match=f"2 answers would replace {rebuilt.labelled.sum()} "):
        labelling.apply(agreed)
    labelling.apply(labelling.standing()["replaces"])
    assert labelling.standing() == {"current": True, "usable": 2, "aside": 0, "replaces": 0}
    assert len(Library.load(tmp_path).scenes) == len(rebuilt.scenes)

    other = tracks.assign(latitude=tracks["latitude"] + 1)  # at the same times
    assert "Your 2 answers are all kept" in build(other.head(300))
    assert (labelling.standing()["usable"], labelling.standing()["aside"]) == (0, 2)
    assert labelling.question()["answered"] == 0
    labelling.answer(labelling.question()["id"], "calm")
    for _ in range(2):  # the answer that is now set aside does not keep the others out
        assert "uses your 2 answers as its labels. 1 more" in build(tracks[tracks["timestamp"] < "2024-03-14 08:50"])
        assert Library.load(tmp_path).about.classes == ["calm", "busy"]


def test_the_curve_is_of_this_librarys_answers(folder, tracks, train):
    answer_by_count(labelling := Labelling(folder, ["calm", "busy"]), 20)
    assert labelling.curve()
    tracks.head(60).to_csv(folder / "tracks.csv")
    train("scenes", folder / "tracks.csv", "--out", folder, "--replace")
    assert (labelling.question()["answered"], labelling.curve()) == (0, [])


def test_undo_stops_at_an_answer_from_another_window(folder):
    answer_by_count(Labelling(folder, ["calm", "busy"]), 1)
    ours, theirs = Labelling(folder), Labelling(folder)
    answer_by_count(theirs, 1)
    answer_by_count(ours, 1)
    ours.undo()
    for _ in range(2):
        with pytest.raises(PilotseatError, match="given in another window"):
            ours.undo(ours.last)
    theirs.undo()
    ours.undo()  # from an earlier sitting
    assert Labelling(folder).answered == 0


def test_aircraft_in_one_place_are_both_drawn():
    one = {"lat": 1, "lon": 2, "altitude_ft": 35_000, "track_deg": 90, "vertical_rate_fpm": 0}
    other = one | {"altitude_ft": 9_000, "track_deg": 359, "vertical_rate_fpm": -900}
    assert draw([one, other]).renderable.plain == "→350\n↑090-"
