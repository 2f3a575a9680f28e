"""The quick searches find what the plain ones do."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.phraseology.callsigns import Airlines
from agent.phraseology.sounds import likeness, most_like
from agent.phraseology.tokens import tokenize
from agent.readback.clauses import _viterbi, steady
from agent.readback.flights import Flights
from bridge.traffic import Aircraft

AIRLINES = Airlines()
NUMBERS = st.text("12A", min_size=1, max_size=3)
CALLSIGNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "BAW", "ABCD", "MU", "N", "3U", "baw ", "ＣＥＳ"]),
    NUMBERS,
    st.sampled_from(["", "", " "]),
)


@settings(max_examples=300)
@given(st.lists(CALLSIGNS, max_size=5), st.lists(NUMBERS, min_size=8, max_size=8))
def test_a_flight_number_finds_the_last_aircraft_that_has_it(callsigns, numbers):
    traffic = [Aircraft(callsign=callsign) for callsign in callsigns]
    flights, plain = (
        Flights(traffic, AIRLINES),
        {AIRLINES.callsign(each.callsign, None).flight: each for each in traffic},
    )
    for number in [*numbers, *filter(None, plain)]:
        assert (number in flights, flights.get(number)) == (number in plain, plain.get(number))


@given(st.sampled_from(AIRLINES.names[True]), st.integers(0, 8), st.text("aeksz", max_size=2))
def test_the_shortlist_holds_the_likest_name(name, at, slip):
    heard, names = name[:at] + slip + name[at + 1 :], AIRLINES.names[True]
    score, likest = max((likeness(heard, name), name) for name in names)
    assert most_like(heard, names, 0.85) == (likest if score >= 0.85 else None)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 2), st.floats(0.1, 8)), min_size=6, max_size=6))
def test_clear_scores_give_the_path_that_weighing_them_would(leads):
    tokens, scores = tokenize("speed 21, then up"), np.zeros((6, 3), np.float32)
    for row, (column, lead) in enumerate(leads):
        scores[row, column] = lead
    assert steady(scores, tokens) == _viterbi(scores, tokens)
