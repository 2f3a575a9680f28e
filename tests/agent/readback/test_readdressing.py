import pytest

from agent.phraseology.callsigns import Airlines
from agent.readback.readdressing import Readdressing
from bridge.traffic import Aircraft

CALLSIGNS = ("CES5424", "CCA1501", "CSN3101", "BAW12A", "BAW250", "RYR82", "EZY45", "DAL270", "GBXKT", "N123AB")


@pytest.fixture(scope="module")
def clicked():
    lines = Readdressing(Airlines(), [Aircraft(callsign=callsign) for callsign in CALLSIGNS])
    return lambda line: lines.instruction(line, "EZY45")


@pytest.mark.parametrize(
    "callsign",
    [
        *("国航1501，", "中国国航幺五洞幺", "国际一五零一 ", "東方５４２４，", "东航5424重型，", "５４２４", "CA1501 "),
        *("ces5424 ", "MU5424, ", "China Eastern five four two four heavy ", "ba12a ", "Speedbird one two alpha, "),
        *("Delat 270 ", "Ryanair eighty two ", "golf kilo tango, ", "G-BXKT ", "N123AB ", "Easy 45 ", ""),
        *("Lufthansa 999, ", "海南7801"),  # which are not here
    ],
)
@pytest.mark.parametrize(
    "instruction",
    [
        "下到１８００，聯繫塔台",
        "跟在南方3101后面",
        "注意前机南方3101",
        "line up behind Speedbird 250",
        "traffic is BAW250",
    ],
)
def test_only_the_callsign_at_the_head_is_taken_off(clicked, callsign, instruction):
    mentions = "3101" in instruction or "250" in instruction
    assert clicked(callsign + instruction) == (None if mentions and not callsign else instruction)


@pytest.mark.parametrize(
    "line",
    ["heading 270", "turn left heading 270", "FL270", "descend to 3000 feet", "右转航向270", "squawk 4521, Easy 45"],
)
def test_a_value_is_not_taken_for_a_flight_number(clicked, line):
    assert clicked(line) == clicked(f"Delta 270 {line}") == line


@pytest.mark.parametrize(
    "line",
    [
        "squawk 4521, Delta 270",
        "squawk 4521, 5424",
        "good morning Ryanair 82, descend flight level 80",
        "good morning Lufthansa 999, descend flight level 80",
        "你好国航1501，下到1800",
        "东放5424，下到1800",
        "南方3101 国航1501，下到1800",
        "Ryanair 82, descend flight level 80, Ryanair 82",
        "Ryanair 82, correction, Delta 270, descend flight level 80",
        "东方5424后面进跑道",
        "Speedbird 12A is number one, line up behind",
        "Cessna GBXKT, descend to 3000 feet",
        "Ryanair, descend to 3000 feet",
        "250 knots",
        "speed 250 knots",
        "Ryanair 82 " * 1000,
    ],
    ids=lambda line: line[:40],
)
def test_a_line_whose_addressee_is_in_doubt_is_left_alone(clicked, line):
    assert clicked(line) is None
