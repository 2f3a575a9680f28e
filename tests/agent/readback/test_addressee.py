import pytest

from agent.readback.heard import Transmission
from bridge.traffic import Aircraft


def addressed(listener, text, *callsigns):
    """Those who would fly it, and not only ask whether it was for them."""
    traffic = [Aircraft(callsign=callsign) for callsign in callsigns] if callsigns else None
    (heard,) = listener.hear([Transmission(text, traffic)])
    return [each.aircraft.callsign for each in heard.addressees if heard.commands or "all" not in heard.doubts]


@pytest.mark.parametrize(
    ("text", "callsign"),
    [
        ("东航2118 上到8100", "CES2118"),
        ("mu2118上81", "CES2118"),
        ("3U6021，联系地面", "CSC6021"),
        ("G52630 可以推出", "HXA2630"),
        ("下到三千，南方的六幺洞两", "CSN6102"),
        ("吉祥要两三四左转", "DKH1234"),
        ("国航1234，更正，国航1243，上到6000", "CCA1243"),
        ("海南7001跟在东方2118后面进跑道", "CHH7001"),
        ("联系深圳120.35，南方3312", "CSN3312"),
        ("Speedbird 45K climb FL200", "BAW45K"),
        ("baw45k climb FL200", "BAW45K"),
        ("Lufthansa four mike tango descend", "DLH4MT"),
        ("United twelve forty four heavy turn left", "UAL1244"),
        ("United three one zero two four zero knots", "UAL310"),
        ("Lufthanza six six one contact tower", "DLH661"),
        ("XYZ123 climb FL200", "XYZ123"),
        ("N71KD turn left heading 100", "N71KD"),
        ("golf alpha bravo charlie delta line up", "GABCD"),
    ],
)
def test_the_same_aircraft_with_and_without_a_traffic_list(listener, text, callsign):
    assert addressed(listener, text) == [callsign]
    assert addressed(listener, text, callsign, "CES2118", "CCA1234", "CSZ120", "DAL100") == [callsign]


@pytest.mark.parametrize(
    ("text", "callsign"),
    [
        ("jet glue forty fifteen two contact tower", "JBU4052"),
        ("Southwest two four ten descend", "SWA214"),
        ("sky best thirteen oh five turn right", "SKW3005"),
        ("november one kilo delta ident", "N71KD"),
        ("两幺幺八，减速两两洞", "CES2118"),
    ],
)
def test_the_traffic_settles_a_garbled_or_short_callsign(listener, text, callsign):
    assert addressed(listener, text, callsign, "AAL77", "CSN3312") == [callsign]


@pytest.mark.parametrize(
    "text",
    [
        "东方2119，上到8100",
        "南方2118，上到8100",
        "东方211，上到8100",
        "海南7001，跟在东方2118后面进跑道",
        "Delta 2701 descend FL100",
        "Delta two seven one descend flight level one zero zero",
        "Delta two seven zero five descend flight level one zero zero",
        "Delta three seventy descend flight level one zero zero",
        "United two seven zero descend flight level one zero zero",
        "turn left heading two seven zero",
        "all stations, Delta 270 is on frequency",
    ],
)
def test_nobody_flies_what_is_meant_for_another(listener, text):
    assert addressed(listener, text, "CES2118", "DAL270") == []


@pytest.mark.parametrize(
    "number", ["four mike romeo", "four kilo tango", "four mike", "seven three kilo", "three seven golf"]
)
def test_a_callsign_with_another_letter_or_order_is_another_aircraft_s(listener, number):
    assert addressed(listener, f"Lufthansa {number} descend flight level eight zero", "DLH4MT", "DLH37K") == []


@pytest.mark.parametrize("absent", ["Delta 270", "United twelve", "Easy 45", "KLM1071"])
@pytest.mark.parametrize("pause", [", ", " "])
def test_what_follows_the_callsign_of_an_absent_aircraft_is_not_flown_by_the_first(listener, absent, pause):
    text = pause.join(["Finnair 62 descend flight level eight zero", absent, "turn right heading two one zero"])
    (heard,) = listener.hear([Transmission(text, [Aircraft(callsign="FIN62")])])
    assert [command.action for command in heard.commands] == ["level"]


@pytest.mark.parametrize(
    "rest",
    [
        ", Delta 270, climb FL120",
        ", Cargo King three six zero climb FL120",
        " Pumpkin 388 climb FL120",
        ", Speedbird one three alpha, reduce speed 210 knots",
        ", November three zero two alpha bravo, reduce speed 210 knots",
    ],
)
def test_what_may_be_for_a_second_aircraft_is_not_flown_by_the_first(listener, rest):
    (heard,) = listener.hear([Transmission(f"Speedbird 12A contact tower 118.1{rest}", [Aircraft(callsign="BAW12A")])])
    assert [command.action for command in heard.commands] == ["contact"]


def test_a_spelled_fix_that_it_is_sent_to_is_no_callsign(listener):
    (heard,) = listener.hear([Transmission("Finnair 62 direct Delta 270, climb FL120")])
    assert [command.value for command in heard.commands] == ["D270", 12000]


def test_a_registration_is_not_an_airline_s_garbled_name(listener):
    assert addressed(listener, "November one two three alpha bravo turn left heading zero nine zero", "BAW12A") == []


def test_two_that_fit_equally_are_both_named(listener):
    assert sorted(addressed(listener, "两幺幺八上到八幺", "CES2118", "CSN2118")) == ["CES2118", "CSN2118"]


def test_the_right_one_among_hundreds(listener):
    crowd = [f"{airline}{number}" for airline in ("AAL", "DAL", "UAL", "SWA") for number in range(1000, 2000, 7)]
    assert addressed(listener, "ah Delta eleven forty turn left", *crowd) == ["DAL1140"]
    assert addressed(listener, "you nighted eleven forty turn left", *crowd) == ["UAL1140"]
