import json
import shutil

import pytest
from playwright.sync_api import expect

from agent.scenes import DEFAULT_LIBRARY, Library
from bridge.console.labelling import labelling_app
from bridge.console.server import serving
from training.scenes.labelling import Labelling
from training.scenes.store import ANSWERS


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DEFAULT_LIBRARY, tmp_path / "library")


@pytest.fixture
def link(folder):
    with serving(labelling_app(Labelling(folder, ["calm", "busy"]))) as site:
        yield site.link()


def answers(folder):
    return [answer["label"] for answer in json.loads((folder / ANSWERS).read_text())["answers"]]


def answered(page, count):
    expect(page.locator("#progress")).to_contain_text(f"{count} of ")


def test_a_double_click_and_a_stale_tab_change_no_answer(link, folder, visit):
    page, stale, staler = visit(link), visit(link), visit(link)
    for each in (page, stale, staler):
        answered(each, 0)
    box = page.locator("#labels button").first.bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 10)
    for click in (1, 2):  # the second lands on the next scene
        page.mouse.down(click_count=click)
        page.mouse.up(click_count=click)
        answered(page, 1)

    stale.keyboard.press("2")
    expect(stale.locator("#toast")).to_contain_text("answered already")
    answered(stale, 1)
    staler.keyboard.press("u")
    expect(staler.locator("#toast")).to_contain_text("nothing was taken back")
    answered(staler, 1)
    staler.wait_for_timeout(600)  # or it is the same key, bouncing
    staler.keyboard.press("u")
    expect(staler.locator("#toast")).to_contain_text("given in another window")
    assert answers(folder) == ["calm"]


def test_a_chinese_page_is_refused_in_chinese(link, folder, visit):
    page, other = visit(link, "zh-CN"), Labelling(folder, ["calm", "busy"])
    expect(page.locator("#progress")).to_contain_text("已标注 0")
    other.answer(other.question()["id"], "calm")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_have_text("回答已在另一窗口中改动，未撤销")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#apply")
    expect(page.locator("#toast")).to_have_text("场景库未更新：至少需要两个类别的回答")


def test_labels_are_replaced_only_after_a_question(link, folder, visit):
    page, asked = visit(link), []
    for count, key in enumerate("12"):
        answered(page, count)
        page.keyboard.press(key)
    answered(page, 2)
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.click("#apply")
    assert page.request.post(f"{link}api/labelling/apply", data={}).status == 400
    library = Library.load(folder)
    assert library.about.labels == "derived"
    assert asked == [f"Replace {library.labelled.sum()} labels of the library with your 2 answers?"]

    Labelling(folder).apply()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#standing")).to_have_text("The library is up to date with your 2 answers.")
    expect(page.locator("#apply")).to_be_disabled()


def test_a_block_shows_no_level_below_zero(link, visit):
    levels = """async () => {
      const { levelText } = await import("/static/scope/blocks.js");
      return ["ft", "m"].map((unit) => levelText(-300, unit));
    }"""
    assert visit(link).evaluate(levels) == ["000", "0000"]
