import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import messages
from bridge.messages import RefusedError
from bridge.traffic import Aircraft

plain = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
names = st.sampled_from(["id", "exercise", "text", "time", "aircraft", "from_seq", "other"])


@given(st.sampled_from(list(messages.TOPICS)), st.dictionaries(names, plain) | st.binary(max_size=40))
def test_any_body_is_a_message_or_a_refusal_and_peek_agrees(topic, content):
    body = content if isinstance(content, bytes) else messages.pack(content)
    exercise, _ = messages.peek(body)
    try:
        message = messages.validate(topic, messages.unpack(body))
    except RefusedError as refusal:
        assert refusal.code in ("bad_message", "bad_version", "bad_field")
    else:
        assert message.exercise == exercise


def test_peek_finds_the_names_behind_a_large_field_and_in_a_cut_body():
    body = messages.pack({"aircraft": [{"callsign": "A"}] * 50, "id": "7", "exercise": "tower", "text": "cut off"})
    assert messages.peek(body) == messages.peek(body[:-3]) == ("tower", "7")


def test_aircraft_travel_without_their_empty_fields():
    frames = messages.encode("traffic", time=1, aircraft=[Aircraft(callsign="CES5424", altitude_ft=27600)])
    assert msgpack.unpackb(frames[1])["aircraft"] == [{"callsign": "CES5424", "altitude_ft": 27600}]


@pytest.mark.parametrize("version", [2, "1", True, None])
def test_another_version_is_refused_by_name(version):
    with pytest.raises(RefusedError, match="version 1 of the protocol"):
        messages.unpack(msgpack.packb({"v": version}))


def test_a_body_that_would_swell_in_memory_is_refused():
    with pytest.raises(RefusedError, match="lists and maps"):
        messages.unpack(messages.pack({"junk": [[]] * (messages.base.MAX_CONTAINERS + 1)}))
