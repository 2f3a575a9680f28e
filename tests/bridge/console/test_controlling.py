"""What a trainee and an instructor do with mouse and keyboard, and what a reload must not lose."""

import re
import threading
from urllib.parse import urlsplit

from playwright.sync_api import expect

from agent.launch.console import console
from bridge import client
from bridge.console.live import DaemonAddress
from tests.bridge.console.pages import CHART, TRAFFIC, aircraft, block, click_aircraft, transmit
from tools.chromium import on_scope

STATIONS = [{"role": "tower", "name": "Tower", "frequency": "118.3"}]


def test_a_click_takes_the_place_of_the_callsign_however_it_was_typed(site, simulator, visit, scope_shows):
    simulator.traffic(0, [*TRAFFIC, aircraft("DAL270", 39.5, 117, 30000), aircraft("GBXKT", 39.5, 116, 3000)])
    page = visit(site.link())
    scope_shows(page, f"({block('BAW123')}) !== null")
    for typed, left in {
        "ces5424 squawk 4521": "squawk 4521",
        "MU5424, squawk 4521": "squawk 4521",
        "China Eastern five four two four heavy squawk 4521": "squawk 4521",
        "东方五四两四，下到拐五": "下到拐五",
        "５４２４下到7500": "下到7500",
        "Delat 270 squawk 4521": "squawk 4521",
        "golf kilo tango, squawk 4521": "squawk 4521",
        "東航５４２４，跟在东方5442后面": "跟在东方5442后面",
        "Delta 270 line up behind China Eastern 5424": "line up behind China Eastern 5424",
        "heading 270": "heading 270",
        "FL270": "FL270",
        "Delta 270 turn left heading 270": "turn left heading 270",
    }.items():
        page.fill("#instruction", typed)
        click_aircraft(page, "BAW123")
        expect(page.locator("#instruction")).to_have_value(f"Speedbird 123 {left}")
    page.fill("#instruction", "squawk 4521, Delta 270")
    click_aircraft(page, "BAW123")
    expect(page.locator("#toast")).to_contain_text("not addressed to Speedbird 123")
    expect(page.locator("#instruction")).to_have_value("squawk 4521, Delta 270")
    page.fill("#instruction", "Delta 270 squawk 4521")
    on_scope(page, "(scope.onclick('BAW123'), document.forms.say.requestSubmit())")  # before the click is answered
    expect(page.locator(".pilot b")).to_have_text("BAW123")


def test_the_instructor_speaks_as_such_only_where_there_is_a_trainee(site, simulator, visit):
    simulator.traffic(0, TRAFFIC)
    desk = visit(site.link("/instructor"))
    transmit(desk, "Speedbird 123 squawk 4521")
    expect(desk.locator(".pilot")).to_have_count(1)
    trainee = visit(site.link())
    transmit(trainee, "Speedbird 123 squawk 4522")
    expect(desk.locator(".pilot")).to_have_count(2)
    transmit(desk, "Speedbird 123 squawk 4523")
    for page in (desk, trainee):
        expect(page.locator(".controller b")).to_have_text(["ATC", "ATC", "Instructor"])


def test_no_other_aircraft_gets_the_emergency_of_one_that_has_left(site, simulator, visit):
    simulator.traffic(0, TRAFFIC)
    page = visit(site.link("/instructor"), "zh-CN")
    page.select_option("#speaker", "CES5424")
    page.select_option("#event", "emergency medical")
    simulator.traffic(1, TRAFFIC[1:])
    expect(page.locator("#speaker")).to_have_value("")
    page.click("#happen button")
    expect(page.locator("#toast")).to_have_text("请先选择航空器。")
    page.evaluate(
        "import('/static/trainee.js').then(({ send }) => send({ topic: 'control', end_emergency: 'BAW123' }))"
    )
    expect(page.locator("#toast")).to_have_text("BAW123 没有特情")


def test_typing_survives_the_controls_and_the_settings_a_reload(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART | {"stations": STATIONS}, simulator={"paused": True})
    simulator.traffic(0, TRAFFIC)
    simulator.ask("Speedbird 123 squawk 4521", frequency="120.35")
    page = visit(site.link())
    expect(page.locator("#top #banner")).to_have_text("Paused")
    page.select_option("#frequency", "")
    label = page.locator("[data-frequency='120.35']").evaluate("(row) => getComputedStyle(row, '::before').content")
    assert label in ('"120.35"', "attr(data-frequency)")  # Firefox does not fill it in
    page.select_option("#frequency", "118.3")  # with no aircraft on it
    page.select_option("#unit", "m")
    page.select_option("#vector", "3")
    page.click("#layers summary")
    page.get_by_label("Fixes").uncheck()
    page.click("#zoom-in")
    page.keyboard.type("hold ")
    page.locator(".card").first.click()
    page.keyboard.press("Escape")
    expect(page.locator("#instruction")).to_be_focused()
    page.keyboard.type(" on")
    expect(page.locator("#past")).to_be_hidden()
    looks = "[scope.options.unit, scope.options.vectorMin, scope.options.frequency, scope.view.pxPerNm, "
    looks += "scope.layers.map(({ shown }) => shown), scope.pins]"
    page.hover("#scope", position=(at := on_scope(page, "scope.tracks.get('CES5424').screen")))
    page.mouse.down()
    page.hover("#scope", position={"x": at["x"] + 40, "y": at["y"] + 40})
    page.mouse.up()
    before = on_scope(page, looks)
    assert before[:3] == ["m", 3, "118.3"] and False in before[4] and list(before[5]) == ["CES5424"]

    page.reload()
    scope_shows(page, looks, before)
    expect(page.locator("#instruction")).to_have_value("hold  on")
    expect(page.locator("#frequency")).to_have_value("118.3")


def test_only_aircraft_on_another_frequency_are_dimmed_also_where_it_is_a_name(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART | {"frequency": "tower"})
    simulator.traffic(0, [TRAFFIC[0], TRAFFIC[1] | {"frequency": "tower"}])
    inks = "['CES5424', 'BAW123'].map((callsign) => scope.tracks.get(callsign)?.ink)"
    scope_shows(visit(site.link()), inks, ["away", "track"])


def test_data_blocks_show_what_is_flown_and_mark_what_is_not(site, simulator, visit, scope_shows):
    def cockpit(event, *commands):
        simulator.control(cockpit=[{"callsign": "CES5424", "event": event, "commands": commands}])

    simulator.control(chart=CHART | {"language": "zh"})
    simulator.traffic(0, [aircraft("CES5424", 40, 116, 29500), aircraft("BAW123", 40.5, 117, 90, on_ground=True)])
    page = visit(site.link())
    scope_shows(page, f"({block('BAW123')})?.[1]", "GND ")
    turn = {"action": "turn", "value": 20, "direction": "left"}
    level = {"action": "level", "value": 9000, "unit": "m", "feet": 29500}
    cockpit("cleared", level, turn, {"action": "remark", "value": "rock your wings", "flown": False})
    scope_shows(page, block("CES5424"), ["CES5424 NF", "0900 0900", "K833 A320", "L20°"])
    cockpit("cleared", direct := {"action": "direct", "value": "VYK"})
    scope_shows(page, f"({block('CES5424')})[3]", "→VYK")
    cockpit("complete", direct)
    scope_shows(page, f"({block('CES5424')}).length", 3)
    simulator.ask("China Eastern 5424, runway 27, cleared to land")
    simulator.ask("Speedbird 123, line up and wait runway 27")
    scope_shows(page, f"[({block('CES5424')})[3], ({block('BAW123')})[3]]", ["LAND27", "LU27"])


def test_a_reply_that_comes_after_the_timeout_is_logged_once(site, simulator, visit, listener, monkeypatch):
    page, hear = visit(site.link(), "zh-CN"), listener.hear
    expect(page.locator("#link")).to_have_class("up")
    monkeypatch.setattr(client, "GIVE_UP_S", 0.5)
    monkeypatch.setattr(listener, "hear", lambda said: (late.wait(60), hear(said))[1])
    late = threading.Event()
    transmit(page, "Speedbird 123 squawk 4521")
    expect(page.locator(".failure")).to_contain_text("秒内无应答")
    late.set()
    expect(page.locator(".pilot p")).to_contain_text("4521")
    assert [page.locator(each).count() for each in ("#log li", ".controller", ".failure")] == [1, 1, 0]


def test_an_old_link_says_so_and_a_trainees_link_does_not_lock_the_instructor_out(daemon, visit):
    address, folder = DaemonAddress(daemon.inbound, daemon.outbound), daemon.record.parent
    with console(address, folder, token=True) as site:
        page = visit(site.link("/instructor"))
        page.goto(site.link("/", "trainee"))
        page.click("nav >> text=Instructor")
        expect(page.locator("#pause")).to_be_enabled()
    with console(address, folder, port=urlsplit(site.address).port, token=True) as site:
        expect(page.locator("#banner")).to_contain_text("This link no longer works")
        page.context.new_page().goto(site.link())
        expect(page.locator("#link")).to_have_class("up")


def test_a_replay_steps_grows_and_keeps_its_place(site, simulator, visit, scope_shows):
    def fly(times):
        for time in times:
            closing = aircraft("CES5424", 40, 116 + max(60 - time, 0) / 100, 24000)
            simulator.traffic(time, [aircraft("BAW123", 40, 116, 24000), closing])

    simulator.control(chart=CHART)
    fly(range(0, 20, 10))
    for level in (280, 300):  # in one second, as in a pause
        simulator.ask(f"Speedbird 123 climb flight level {level}")
    fly(range(20, 90, 10))
    simulator.control(wait=True)
    page = visit(site.link("/replay"))
    expect(page.locator("#marks .loss")).to_have_count(1)
    page.click("#zoom-in")
    page.keyboard.press("ArrowRight")
    scope_shows(page, f"({block('BAW123')})?.[1]", "240 280")
    page.click("#language")
    expect(page.locator("#play")).to_have_text("播放")
    expect(page.locator("#elapsed")).to_have_text("0:00:10 / 0:01:20")
    scope_shows(page, f"({block('BAW123')})?.[1]", "240 280")
    page.focus("#pace")
    page.keyboard.press("ArrowRight")
    scope_shows(page, f"({block('BAW123')})[1]", "240 300")
    page.click("#zoom-in")
    for state in ("暂停", "播放"):
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text(state)

    fly([100])
    simulator.ask("Speedbird 123 squawk 4521")
    expect(page.locator("#elapsed")).to_have_text(re.compile("/ 0:01:40"))
    expect(page.locator("#log li").last).to_contain_text("4521")

    page.goto(site.link("/replay?recording=lost.db"))
    expect(page.locator("#banner")).to_contain_text("没有名为 'lost.db' 的记录")
    expect(page.locator("#play")).to_be_disabled()


def test_notes_and_the_name_reach_the_debrief_whose_links_open_the_replay(site, simulator, visit, scope_shows):
    simulator.traffic(0, TRAFFIC)
    simulator.traffic(42, TRAFFIC)
    simulator.ask("Speedbird 123, please squawk 4521")
    simulator.ask("Speedbird 123, please squawk 4522")
    page = visit(site.link("/instructor"))
    page.click("#for-debrief summary")
    page.fill("#trainee-name", "Ana Ruiz")
    page.fill("#note-text", "Good scan")
    page.select_option("#note-competence", "traffic")
    page.fill("#note-points", "-7")
    page.click("#noting button")
    expect(page.locator("#notes li")).to_contain_text("Good scan")
    simulator.traffic(60, TRAFFIC)

    held = []
    page.route("**/api/findings?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/findings?*"):
        page.goto(site.link("/replay"))
    expect(page.locator("#findings")).to_have_attribute("data-empty", "Reading the run…")
    held[0].continue_()
    buttons = page.locator("#findings button")
    for which, labels in ((1, ["Waive", "Undo"]), (1, ["Waive", "Waive"]), (0, ["Undo", "Waive"])):
        buttons.nth(which).click()
        expect(buttons).to_have_text(labels)
    expect(page.locator("#findings .note", has_text="Waived")).to_have_count(1)
    page.goto(site.link(page.locator("#debrief").get_attribute("href")))
    expect(page.locator("h1")).to_contain_text("Ana Ruiz")
    expect(page.locator("tr", has_text="instructor -7")).to_contain_text("93")
    page.click("[data-kind=non_standard] a")
    expect(page.locator("#elapsed")).to_have_text("0:00:42 / 0:01:00")
    scope_shows(page, "scope.options.selected", "BAW123")
