"""The shipped model, from a controller's words to the reply."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.readback.heard import Transmission
from agent.request import parse_request, reply_to
from bridge.traffic import Aircraft

FIXES = {"fixes": ["PIKAS", "SASAN", "VYK", "MERIT"], "fix_names": {"大王庄": "VYK", "Merit": "MERIT"}}
TRAFFIC = [
    {"callsign": "CSN6712", **FIXES},
    {"callsign": "FIN62", **FIXES, "runways": ["22L", "22R", "04R"]},
]


def reply(listener, text):
    return reply_to(parse_request({"text": text, "traffic": TRAFFIC}), listener)


def flown(answer):
    minor = ("radar_contact", "traffic", "report", "expect_level", "roger")
    return [(command.action, command.value) for command in answer.commands if command.action not in minor]


@pytest.mark.parametrize(
    ("said", "commands"),
    [
        ("下到五拐保持，联系郑州幺两两点两", [("level", 5700), ("contact", "122.2")]),
        ("上89 直飞pikas", [("level", 8900), ("direct", "PIKAS")]),
        ("直飛大王莊，減速到兩三洞", [("direct", "VYK"), ("speed", 230)]),
        ("左转航向两四洞，不对，两六洞", [("heading", 260)]),
        ("沿K、K2滑行，跑道幺九外等待", [("taxi", ["K", "K2"]), ("hold_short", "19")]),
        ("地面风洞九洞五米秒，跑道洞拐左，可以落地", [("land", "07L")]),
        ("同意推出开车，修正海压幺洞两两", [("pushback", None), ("start_up", None), ("qnh", 1022)]),
        ("右偏八海里，马赫数点拐六", [("offset", 8), ("speed", 0.76)]),
        ("前机正在复飞，你保持九百", [("level", 900)]),
        ("在SASAN等待，应答机五幺洞四", [("hold", "SASAN"), ("squawk", "5104")]),
        ("右转航向幺四洞，不是两四洞", [("heading", 140)]),
        ("跑道两洞，可以连续", [("touch_and_go", "20")]),
        ("本扇区最低安全高度2100米", []),
    ],
)
def test_chinese(listener, said, commands):
    answer = reply(listener, f"南方六拐幺两，{said}")
    assert (answer.kind, flown(answer)) == ("readback", commands)
    assert answer.text.endswith("南方6712")
    assert answer.spoken.endswith("南方六拐幺两")


@pytest.mark.parametrize(
    ("said", "commands"),
    [
        (
            "descend flight level one one zero, rate one thousand five hundred",
            [("level", 11000), ("vertical_rate", 1500)],
        ),
        ("climb and maintain one four fourteen thousand", [("level", 14000)]),
        ("turn right heading 140, correction, 150, speed 190", [("heading", 150), ("speed", 190)]),
        ("turn fifteen degrees left for spacing", [("turn", 15)]),
        ("cleared ILS runway two two left approach, contact tower", [("approach", "22L"), ("contact", None)]),
        ("expect the visual approach runway four", [("expect_approach", "04R")]),
        ("clear direct merritt, descending maintain seven thousand", [("direct", "MERIT"), ("level", 7000)]),
        ("traffic ten o'clock six miles at flight level two three zero", []),
        ("expect flight level three six zero in ten minutes", []),
        ("altimeter two niner niner two", [("qnh", 29.92)]),
        ("line up runway zero four right and wait", [("line_up", "04R")]),
        ("descend via the Lendy eight arrival", [("procedure", "Lendy 8")]),
        ("cross PIKAS at or above 9000", [("cross", 9000)]),
        ("descend FL100, I say again FL100", [("level", 10000)]),
        ("resume own navigation", [("resume_navigation", None)]),
        ("climb FL170, not FL190", [("level", 17000)]),
        ("if able climb FL370", [("level", 37000)]),
        ("cleared low approach runway 22L", [("low_approach", "22L")]),
        ("the Embraer ahead of you was cleared to 3000 feet", []),
        ("Tallinn will descend you to FL150", []),
    ],
)
def test_english(listener, said, commands):
    answer = reply(listener, f"Finnair six two, {said}")
    assert (answer.kind, flown(answer)) == ("readback", commands)
    assert answer.text.endswith("Finnair 62")


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("南方6712，右转航向370", "请重复航向"),
        ("南方6712，应答机1289", "请重复应答机"),
        ("南方6712，跑道41，可以起飞", "请重复跑道"),
        ("南方6712，联系区域141.3", "请重复频率"),
        ("南方6712，上升到", "请重复高度"),
        ("南方6712，直飞BAKER", "请证实直飞BAKER"),
        ("Finnair 62 fly heading 2700", "the heading"),
        ("Finnair 62 climb flight level 700", "the level"),
        ("Finnair six two turn left heading two seven", "the heading"),
        ("Finnair 62 cleared ILS approach runway 15", "the approach"),
        ("Finnair 62 cleared ILS approach runway 22", "the approach"),
        ("Finnair 62 descend FL100, I say again FL120", "the level"),
        ("Finnair 62 contact tower 118.1, 118.7", "the frequency"),
        ("南方6712，下到三千，三千三", "请重复高度"),
        ("南方6712，上到8400，下到7800", "请重复高度"),
        ("Finnair 62 heading 100, speed 210, heading 200, speed 250", "the heading, say again the speed"),
        ("Finnair 62 descend by 3000 feet", "the level"),
        ("南方6712，再上升300米", "请重复高度"),
        ("Finnair 62 " + "climb FL100 " * 600, "Say again, Finnair"),
    ],
    ids=lambda text: text[:50],
)
def test_what_cannot_be_right_is_asked_for_and_not_flown(listener, text, question):
    answer = reply(listener, text)
    assert answer.kind in ("say_again", "query")
    assert question in answer.text
    assert answer.commands == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("南方6712，先别下到三千，预计五分钟后下", "不下降"),
        ("Finnair 62 cancel the climb to FL280", ""),
        ("Finnair 62 after the orbit descend FL60, turn left heading 200", "after the orbit turn left heading 200"),
        ("南方6712，转完弯以后下到1500", "转完弯以后"),
        ("Finnair 62 fly a little faster please", "faster"),
        ("Finnair 62 switch your landing lights on", "landing lights"),
        ("Finnair 62 can you accept heading 240", ""),
        ("南方6712，说一下刚才为什么复飞", ""),
        ("南方6712，打开着陆灯", "着陆灯"),
        ("Finnair 62 tell Swiss 7 to contact 119.3", "119.3"),
        ("Finnair 62 qwrtzp", "say again"),
    ],
)
def test_what_is_no_clearance_to_fly_is_not_flown_and_gets_no_bare_roger(listener, text, words):
    answer = reply(listener, text)
    assert all(command.flown is False for command in answer.commands)
    assert words in answer.text.lower()
    assert not re.fullmatch("(Roger, |收到，).*", answer.text)


@pytest.mark.parametrize(
    ("text", "readback"),
    [
        ("Finnair 62 QFE 987", "QFE 987"),
        ("Finnair 62 monitor tower 118.6", "Monitor tower 118.6"),
        ("Finnair 62 cleared ILS Z approach runway 22L", "Cleared ILS Z approach runway 22L"),
        ("Finnair 62 hold at PIKAS, inbound track 140, left turns", "Hold at PIKAS, left turns, inbound track 140"),
        ("Finnair 62 report passing FL150", "Will report passing FL150"),
        ("Finnair 62 stop immediately", "Stopping"),
        ("南方6712，向左偏置8公里", "左偏8公里"),
    ],
)
def test_the_details_are_read_back(listener, text, readback):
    assert re.split("(, Finnair|，南方)", reply(listener, text).text)[0] == readback


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Finnair 62 hold at delta two one four kilo", ("hold", "D214K")),
        ("南方6712，在D214K等待", ("hold", "D214K")),
        ("南方6712，直飞 papa quebec 洞幺拐", ("direct", "PQ017")),
    ],
)
def test_a_fix_with_digits_may_be_spelled_out(listener, text, command):
    traffic = [{"callsign": each["callsign"], "fixes": ["D214K", "PQ017"]} for each in TRAFFIC]
    assert flown(reply_to(parse_request({"text": text, "traffic": traffic}), listener)) == [command]


def test_a_recogniser_s_loop_of_commas_is_no_obstacle(listener):
    assert flown(reply(listener, "Finnair 62 descend FL80" + " ," * 2000)) == [("level", 8000)]


def test_one_bad_item_leaves_the_others_flown(listener):
    answer = reply(listener, "Finnair 62 descend FL80, squawk 4291")
    assert (answer.kind, flown(answer)) == ("say_again", [("level", 8000)])


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("南方6712，过SASAN以后下到3000", "fix"),
        ("南方6712，起飞后左转航向200", "airborne"),
        ("Finnair 62 speed 220 then descend FL70", "previous"),
        ("Finnair 62 descend FL70 after passing PIKAS", "fix"),
        ("Finnair 62 behind the landing Airbus line up runway 22R", "traffic"),
        ("Finnair 62 if you have to go around climb 2000 feet and turn right heading 300", "missed_approach"),
        ("Finnair 62 if we lose contact squawk 7600", "no_contact"),
        ("Finnair 62 if you get icing descend FL80", "required"),
        ("Finnair 62 in four minutes climb FL310", "minutes"),
        ("南方6712，假如复飞，上到1500", "missed_approach"),
        ("南方6712，绕飞结束后直飞PIKAS", "weather"),
    ],
)
def test_a_condition_is_never_lost(listener, text, event):
    assert reply(listener, text).commands[-1].when.event == event


@pytest.mark.parametrize(("text", "language", "value", "unit"), [("7500", "zh", 7500, "m"), ("7000", "en", 7000, "ft")])
def test_a_bare_value_answers_the_pilot_in_the_dialogue_s_language(listener, text, language, value, unit):
    (heard,) = listener.hear([Transmission(text, None, Aircraft(callsign="CSN6712"), "level", language)])
    assert [(command.action, command.value, command.unit) for command in heard.commands] == [("level", value, unit)]


WORDS = "climb heading two 70 thousand runway left direct point , contact"
WORDS += " 下到 幺两 航向 跑道 左 直飞 点 十 万 A taxi ½ ٣ 🙂 {} \\ FL"


@settings(max_examples=150)
@given(
    st.sampled_from(["Finnair 62 ", "南方6712", ""]),
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=10),
)
def test_any_words_get_a_reply_that_can_be_spoken(listener, callsign, words):
    answer = reply(listener, callsign + " ".join(words))
    assert not re.search(r"\d", answer.spoken)
    assert (answer.kind == "silence") == (answer.callsign is None) == (answer.text == "")


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Finnair 62 descend FL80 break break Swiss 7 turn left heading 200", [("level", 8000)]),
        ("南方6712，保持3000，海南7001，左转航向200", [("level", 3000)]),
        ("南方6712，海南7001在你前面，减速到220", [("speed", 220)]),
        ("go around Finnair 62", [("go_around", None)]),
        ("heading 150, Finnair six two", [("heading", 150)]),
        ("Finnair 62 speed 200, Finnair 62 heading 150", [("speed", 200), ("heading", 150)]),
    ],
)
def test_an_aircraft_flies_only_its_own_part(listener, text, commands):
    assert flown(reply(listener, text)) == commands


@pytest.mark.parametrize("refusal", ["climb not approved", "higher is not approved due traffic", "上升未批准"])
def test_a_refusal_never_grants_a_request(listener, refusal):
    (heard,) = listener.hear([Transmission(f"{'Finnair 62' if refusal.isascii() else '南方6712'}, {refusal}")])
    assert heard.doubts or {command.action for command in heard.commands} in ({"deny"}, {"remark"})


def commands_for(listener, text, **aircraft):
    (heard,) = listener.hear([Transmission(text, [Aircraft(callsign="CSN6712", **aircraft)])])
    return heard.commands


@pytest.mark.parametrize(
    ("said", "runways", "wanted"),
    [
        ("南方6712，跑道三，可以落地", None, []),
        ("南方6712，跑道三，可以落地", ["03"], ["03"]),
        ("南方6712，跑道3，可以落地", None, ["03"]),
        ("China Southern 6712 runway four cleared to land", None, ["04"]),
        ("China Southern 6712 runway to cleared to land", None, []),
    ],
)
def test_one_digit_is_a_runway_only_where_that_is_proper(listener, said, runways, wanted):
    assert [command.value for command in commands_for(listener, said, runways=runways)] == wanted


@pytest.mark.parametrize("said", ["南方6712，现在位置等待", "China Southern 6712 hold present position"])
@pytest.mark.parametrize(
    ("on_ground", "action"), [(True, "hold_position"), (None, "hold_position"), (False, "hold_here")]
)
def test_holding_at_present_position_depends_on_where_that_is(listener, said, on_ground, action):
    assert [command.action for command in commands_for(listener, said, on_ground=on_ground)] == [action]


@pytest.mark.parametrize(
    ("said", "bound"),
    [("不要下降到3000以下", "at_least"), ("别下到三千米以下", "at_least"), ("不要上升到3000以上", "at_most")],
)
def test_a_level_that_must_not_be_passed_is_a_limit(listener, said, bound):
    (command,) = commands_for(listener, f"南方6712，{said}")
    assert (command.action, command.value, command.bound) == ("level_limit", 3000, bound)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Finnair 62, expect further clearance at 14:05", "at 1405"),
        ("Finnair 62 call the company at 09:35", "at 0935"),
        ("Finnair 62 cross PIKAS at 9:35", "at time 0935"),
        ("Finnair 62 cross PIKAS at 12:00", "at time 1200"),
        ("Finnair 62 cross PIKAS at 0900", "at time 0900"),
        ("南方6712，过PIKAS时间09：35", "时间0935"),
    ],
)
def test_a_clock_time_is_one_number_and_no_level(listener, text, words):
    answer = reply(listener, text)
    assert answer.kind == "readback"
    assert words in answer.text
