import random

from bridge.messages import Call, Heartbeat
from bridge.wire.ordering import WINDOW, Ordering


def call(seq):
    return Call(seq=seq, kind="answer")


def beat(seq, run="first", recording_id="one", started=0):
    names = {"run": run, "recording_id": recording_id}
    return Heartbeat(ready=True, recording=True, seq={"x": seq}, started_seq={"x": started}, **names)


def drain(ordering):
    return [each.seq for each in iter(ordering.pop, None)]


def test_a_stream_that_drops_repeats_and_shuffles_comes_out_once_in_order():
    dice, ordering, total = random.Random(1), Ordering("x", from_seq=1), 3 * WINDOW
    flown = []
    ordering.beat(beat(total))
    while gap := ordering.gap():
        for seq in [*dice.choices(range(gap[0], gap[1] + 1), k=20), dice.randint(1, total)]:
            ordering.add(call(seq))
        flown += drain(ordering)
    assert flown == list(range(1, total + 1))


def test_a_newcomer_flies_nothing_said_before_it_came():
    ordering = Ordering("x")
    ordering.beat(Heartbeat(ready=False, recording=True))
    ordering.add(call(3))  # resent for somebody else
    ordering.add(call(8))
    assert drain(ordering) == []
    ordering.beat(beat(7))
    assert drain(ordering) == [8]


def test_the_count_carries_across_a_restart_but_not_onto_another_recording():
    ordering = Ordering("x")
    ordering.beat(beat(5))
    ordering.beat(beat(7, run="second", started=7))
    assert ordering.gap() == (6, 7)
    ordering.beat(beat(41, run="third", recording_id="two", started=40))
    assert ordering.gap() == (41, 41)


def test_the_count_goes_back_with_a_daemon_that_lost_replies_to_a_power_cut():
    ordering = Ordering("x")
    ordering.beat(beat(9))
    ordering.beat(beat(4, run="second", started=4))
    ordering.add(call(5))
    assert drain(ordering) == [5]


def test_what_is_gone_is_skipped_only_up_to_what_is_held():
    ordering = Ordering("x", from_seq=1)
    ordering.add(call(3))
    assert ordering.skip_to(6)
    assert drain(ordering) == [3]
