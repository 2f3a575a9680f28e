"""Every page, in Chromium, against the real daemon."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from agent.launch.console import console
from agent.launch.spawn import in_thread
from agent.scenes import DEFAULT_LIBRARY
from bridge.console.live import DaemonAddress
from bridge.wire.sockets import free_endpoints
from tests.bridge.console.pages import CHART, MARKUP, TRAFFIC, aircraft, block, click_aircraft, transmit
from tools.chromium import on_scope
from tools.serving import command
from training.scenes.labelling import Labelling


def test_a_typed_climb_is_read_back_and_flown_in_bluesky(tmp_path, visit, scope_shows):
    (tmp_path / "names.csv").write_text("icao,telephony\nEZY,Orange\n")
    options = ["--paused", "--no-browser", "--no-speech", "--airlines", "names.csv"]
    with command("agent", "exercise", "approach-en", *options, cwd=tmp_path) as link:
        page = visit(f"{link}instructor")
        expect(page.locator("#banner")).to_have_text("Paused")
        scope_shows(page, "[...scope.tracks.values()].some((track) => track.block)")
        flying = on_scope(page, "[...scope.tracks.values()].map((track) => track.aircraft)")
        chosen = max(flying, key=lambda one: one["altitude_ft"])
        level = round(chosen["altitude_ft"] / 1000) * 10 + 20
        click_aircraft(page, chosen["callsign"])
        page.keyboard.type(f"climb flight level {level}")
        page.keyboard.press("Enter")
        expect(
            page.locator(".pilot p", has_text=re.compile(f"climb.*{level}, Orange 45", re.IGNORECASE))
        ).to_have_count(1)
        page.click("#pace [value='10']")
        page.click("#pause")
        scope_shows(page, f"({block(chosen['callsign'])})[1].slice(3)", f"↑{level}")
        scope_shows(page, f"({block(chosen['callsign'])})[1]", f"{level} {level}")
    assert len(list(tmp_path.glob("recordings/approach-en-*.db"))) == 1


def test_a_chinese_trainee_works_in_metres_with_an_input_method(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART | {"language": "zh"})
    simulator.traffic(0, TRAFFIC)
    page = visit(site.link(), "zh-CN")
    expect(page.locator("#link")).to_have_text("已连接")
    scope_shows(page, block("CES5424"), ["CES5424", "0840 ", "K833 A320"])

    line, method = page.locator("#instruction"), page.context.new_cdp_session(page)
    line.press_sequentially("54")
    line.press("Tab")
    expect(line).to_have_value("东方5424 ")
    method.send("Input.imeSetComposition", {"text": "xiadao", "selectionStart": 6, "selectionEnd": 6})
    for key in ("ArrowUp", "Escape", "Enter"):  # while composing, these choose among the method's candidates
        method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
    method.send("Input.insertText", {"text": "下到拐五保持"})
    expect(line).to_have_value("东方5424 下到拐五保持")
    expect(page.locator("#log li")).to_have_count(0)

    line.press("Enter")
    expect(page.locator(".pilot p")).to_have_text(re.compile("7500.*东方5424$"))
    scope_shows(page, block("CES5424"), ["CES5424", "0840 0750", "K833 A320"])
    page.select_option("#unit", "ft")
    scope_shows(page, block("CES5424"), ["CES5424", "276 246", "N450 A320"])

    line.press_sequentially("CES5424 do")
    line.press("Tab")
    line.press("ArrowUp")
    expect(line).to_have_value("东方5424 下到拐五保持")
    line.press("ArrowDown")
    expect(line).to_have_value("CES5424 DOGAR ")

    page.click("#language")
    expect(page.locator("#link")).to_have_text("Connected")
    expect(page.locator("#log li p")).to_have_text(["东方5424 下到拐五保持", re.compile("7500")])


def test_the_scope_alerts_pans_zooms_and_shows_similar_scenes(site, simulator, visit, scope_shows):
    page = visit(site.link())
    expect(page.locator("#link")).to_have_class("up")
    simulator.control(chart=CHART)
    head_on = [aircraft("BAW123", 40, 116, 24000), aircraft("DLH45", 40, 116.4, 24000, 270)]  # 18.4 NM, at 900 kt
    simulator.traffic(0, head_on)
    expect(page.locator("#alerts button")).to_have_text(["STCA 55 sBAW123 · DLH45"])
    simulator.traffic(60, [head_on[0], head_on[1] | {"lon": 116.1}])
    expect(page.locator("#alerts .alarm")).to_have_count(1)
    scope_shows(page, "scope.tracks.get('DLH45').trail.length", 1)
    descending = head_on[1] | {"altitude_ft": 26000, "vertical_rate_fpm": -2000}
    simulator.traffic(61, [head_on[0], descending])
    expect(page.locator("#alerts .warning")).to_have_count(1)
    simulator.ask("Lufthansa 45 descend flight level 250")
    expect(page.locator("#alerts button")).to_have_count(0)
    simulator.traffic(62, [head_on[0], head_on[1] | {"lon": 116.1, "altitude_ft": 24850}])  # a loss in the debrief too
    expect(page.locator("#alerts .alarm")).to_have_count(1)

    expect(page.locator("#cards .card").first).to_be_visible()
    expect(page.locator("#scene-remarks")).to_contain_text("simulated traffic")
    page.locator("#cards .card").first.click()
    expect(page.locator("#past-why li").first).to_be_visible()
    expect(page.locator("#past-facts")).to_contain_text("alike")
    expect(page.locator("#past-next li").first).to_contain_text(re.compile("came close|does not say"))
    page.keyboard.press("Escape")
    unit = page.input_value("#unit")
    page.select_option("#unit", "m")
    expect(page.locator("#cards")).not_to_contain_text(re.compile(r"FL\d|\d ft"))
    page.select_option("#unit", unit)

    place = "scope.view.toScreen(scope.tracks.get('BAW123').position)"
    before, scale = on_scope(page, place), on_scope(page, "scope.view.pxPerNm")
    page.mouse.move(60, 200)
    page.mouse.down()
    page.mouse.move(100, 230)
    page.mouse.up()
    assert on_scope(page, place) == pytest.approx({"x": before["x"] + 40, "y": before["y"] + 30})
    page.mouse.wheel(0, -300)
    scope_shows(page, f"scope.view.pxPerNm > {1.5 * scale}")
    page.click("#fit")
    assert on_scope(page, place) == pytest.approx(before)


def test_data_blocks_keep_clear_of_each_other(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART)
    huddle = [aircraft(f"BAW{n}", 40 + n % 3 * 0.2, 116 + n // 3 * 0.4, 10000 + 1000 * n) for n in range(6)]
    simulator.traffic(0, huddle)
    page = visit(site.link())
    scope_shows(page, "[...scope.tracks.values()].filter((track) => track.block).length", 6)
    boxes = on_scope(
        page, "import('/static/scope/placement.js').then((it) => [...scope.tracks.values()].map(it.boxOf))"
    )
    for at, one in enumerate(boxes):
        for other in boxes[:at]:
            sides = (("x", "width"), ("y", "height"))
            assert any(one[d] >= other[d] + other[size] or other[d] >= one[d] + one[size] for d, size in sides)


def test_the_instructor_sees_what_the_trainee_is_never_sent(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART)
    simulator.traffic(0, TRAFFIC)
    instructor, trainee, sent_to_trainee = visit(site.link("/instructor")), visit(site.link()), []
    trainee.on("websocket", lambda socket: socket.on("framereceived", lambda text: sent_to_trainee.append(text)))
    trainee.reload()
    expect(instructor.locator("#error-rate")).to_be_enabled()
    instructor.fill("#error-rate", "100")
    instructor.reload()
    expect(instructor.locator("#error-share")).to_have_text("100%")

    transmit(trainee, "Speedbird 123 climb flight level 280")
    expect(instructor.locator("#notes li")).to_contain_text(["Cleared: climb FL280"])
    expect(trainee.locator(".pilot p")).not_to_contain_text("280")
    scope_shows(trainee, f"({block('BAW123')})?.[1]", "240 280")
    scope_shows(instructor, "scope.options.marked", ["BAW123"])

    click_aircraft(instructor, "CES5424")
    instructor.fill("#pilot-words", f"Bird strike {MARKUP}")
    instructor.press("#pilot-words", "Enter")
    expect(trainee.locator(".pilot", has_text="CES5424")).to_contain_text("Bird strike")
    instructor.click("#pause")
    expect(trainee.locator("#banner")).to_have_text("Paused")
    instructor.click("#pace [value='4']")
    expect(trainee.locator("#clock")).to_have_text("00:00:00 4×")

    for page in (instructor, trainee):
        page.reload()
        expect(page.locator("#log li")).to_have_count(2)
        scope_shows(page, "scope.tracks.size", 2)
    expect(instructor.locator("#notes li")).to_have_count(1)
    assert "Bird strike" in "".join(sent_to_trainee)
    assert not re.search("error_|injected|instructor", "".join(sent_to_trainee))


def test_text_from_the_wire_is_never_markup(daemon, site, visit):
    with daemon.client(MARKUP) as simulator:
        simulator.control(chart=CHART | {"title": MARKUP}, notice=MARKUP)
        simulator.traffic(0, [aircraft("<img src=x>", 40, 116, 24000), aircraft("BAW123", 40, 116.01, 24000)])
        simulator.ask(MARKUP)
    page = visit(site.link("/instructor"))
    expect(page.locator("#exercise")).to_have_value(MARKUP)
    for shown in ("#title", "#notes p", ".controller p"):
        expect(page.locator(shown)).to_have_text(MARKUP)
    expect(page.locator("#alerts")).to_contain_text("<img src=x>")
    assert page.locator("img[src=x]").count() == 0
    page.click("nav >> text=Replay")
    expect(page.locator(".controller p")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_replies_are_spoken_by_an_offline_voice_only(site, visit):
    page = visit(site.link())
    # Headless Chromium has no voices and no sound, so these stand in for them.
    page.evaluate("""() => {
        window.said = [];
        window.voices = [{name: "online", lang: "en-GB", localService: false}];
        window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
        speechSynthesis.getVoices = () => voices;
        speechSynthesis.speak = ({text, voice}) => said.push([text, voice.name]);
    }""")
    page.check("#voice")
    transmit(page, "Speedbird 123 squawk 4521")
    expect(page.locator("#toast")).to_contain_text("no offline voice")
    page.evaluate("voices.push({name: 'offline', lang: 'en-US', localService: true})")
    transmit(page, "Speedbird 123 squawk 4522")
    expect(page.locator(".pilot")).to_have_count(2)
    ((spoken, voice),) = page.evaluate("said")
    assert "two two" in spoken
    assert voice == "offline"


def test_the_page_outlives_the_daemon_and_the_console(tmp_path, listener, visit):
    endpoints, record = free_endpoints(), tmp_path / "today.db"
    with command("agent", "console", "--in", endpoints[0], "--out", endpoints[1], cwd=tmp_path) as link:
        page = visit(link)
        for squawk in ("4521", "4522"):
            expect(page.locator("#banner")).to_contain_text("The daemon is not answering")
            page.fill("#instruction", f"Speedbird 123 squawk {squawk}")
            page.press("#instruction", "Enter")
            expect(page.locator("#toast")).to_contain_text("Not sent")
            with in_thread(record, *endpoints, listener=listener):
                expect(page.locator("#link")).to_have_class("up")
                page.press("#instruction", "Enter")
                expect(page.locator(".pilot p").last).to_contain_text(squawk)
    expect(page.locator("#banner")).to_contain_text("The console has stopped")
    with (
        in_thread(record, *endpoints, listener=listener),
        console(DaemonAddress(*endpoints), tmp_path, port=urlsplit(link).port),
    ):
        transmit(page, "Speedbird 123 squawk 4523")
        expect(page.locator(".pilot p")).to_contain_text(["4521", "4522", "4523"])
        expect(page.locator("#log li")).to_have_count(3)


def test_a_replay_is_scrubbed_and_debriefed(site, simulator, visit, scope_shows):
    simulator.control(chart=CHART)
    for time in range(0, 130, 10):
        climbing = aircraft("BAW123", 40, 116 + time / 360, 24000 + 20 * max(0, time - 50))
        simulator.traffic(1000 + time, [climbing])
        if time in (50, 120):
            simulator.ask(f"Speedbird 123 {'climb flight level 280' if time == 50 else 'squawk 4521'}")
    page = visit(site.link("/replay"))
    expect(page.locator("#elapsed")).to_have_text("0:00:00 / 0:02:00")
    scope_shows(page, block("BAW123"), ["BAW123", "240 ", "N450 A320"])
    page.fill("#scrubber", "100")
    scope_shows(page, f"({block('BAW123')})[1]", "250 280")
    scope_shows(page, "scope.tracks.get('BAW123').trail.length", 8)

    page.click("#log li >> text=Speedbird 123 climb")
    expect(page.locator("#clock")).to_have_text("00:17:30")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#log [aria-current]")).to_contain_text("4521")
    page.select_option("#pace", "60")
    page.fill("#scrubber", "90")
    page.click("#play")
    expect(page.locator("#elapsed")).to_have_text("0:02:00 / 0:02:00")

    with page.context.expect_page() as opened:
        page.click("#debrief")
    expect(opened.value.locator("body")).to_contain_text("Speedbird 123 climb flight level 280")

    for time in (0, 30):  # the next trainee
        simulator.traffic(time, [aircraft("BAW123", 40, 116, 31000)])
    simulator.ask("Speedbird 123 squawk 1200")
    page.click("#log li >> text=Speedbird 123 climb")
    expect(page).to_have_url(re.compile("at=50&"))
    page.reload()
    expect(page.locator("#elapsed")).to_have_text("0:00:50 / 0:02:00")
    page.select_option("#run", "2")
    expect(page.locator("#elapsed")).to_have_text("0:00:00 / 0:00:30")
    expect(page.locator("#log li")).to_have_count(1)
    scope_shows(page, f"({block('BAW123')})?.[1]", "310 ")


def test_scenes_are_labelled_by_key_and_kept(tmp_path, visit, scope_shows):
    library = shutil.copytree(DEFAULT_LIBRARY, tmp_path / "library")
    classes = ["--class", "quiet", "--class", "busy"]
    with command("training", "label", library, *classes, "--no-browser", cwd=tmp_path) as link:
        page = visit(link)
        expect(page.locator("#labels button")).to_have_text(["1quiet", "2busy"])
        scope_shows(page, "scope.tracks.size > 0")
        first = page.locator("#title").inner_text()
        page.keyboard.press("2")
        expect(page.locator("#progress")).to_contain_text(re.compile("^1 of"))
        page.keyboard.press("u")
        expect(page.locator("#title")).to_have_text(first)
        page.keyboard.press("s")
        expect(page.locator("#title")).not_to_have_text(first)
        answered = 0
        while not page.locator("#curve circle").count():
            page.keyboard.press("2" if answered % 2 else "1")
            answered += 1
            expect(page.locator("#progress")).to_contain_text(re.compile(f"^{answered} of"))
        expect(page.locator("#standing")).to_contain_text("not up to date")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#apply")
        expect(page.locator("#standing")).to_contain_text(f"up to date with your {answered} answers")
        expect(page.locator("#toast")).to_have_text("The library now uses your labels.")
    resumed = Labelling(library)
    assert set(resumed.classes) == {"quiet", "busy"}
    assert resumed.question()["answered"] == answered
