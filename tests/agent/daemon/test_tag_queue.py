import pytest

from agent.daemon.tag_queue import TagQueue
from agent.scenes import Tagging


def tagging(label):
    def work():
        yield
        if label is None:
            raise ValueError("no tag")
        return {"label": label}

    return Tagging(work())


def finished(queue):
    done = []
    while queue:
        done += [(tag[0], tag[1]["label"])] if (tag := queue.step()) else []
    return done


def test_an_exercise_keeps_the_tag_begun_and_the_newest_and_takes_turns():
    queue = TagQueue()
    for exercise, label in [("a", "first"), ("a", "stale"), ("b", "other"), ("a", "newest"), ("c", "reset")]:
        queue.add(exercise, tagging(label))
    queue.drop("c")
    assert finished(queue) == [("a", "first"), ("b", "other"), ("a", "newest")]


def test_a_tag_that_fails_holds_up_no_other():
    queue = TagQueue()
    queue.add("a", tagging(None))
    queue.add("a", tagging("next"))
    with pytest.raises(ValueError, match="no tag"):
        finished(queue)
    assert finished(queue) == [("a", "next")]
