"""The manual's links lead somewhere, and its lessons name what is on the screen."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
WORDINGS = ("bridge/console/static/words.js", "bridge/console/static/talk/words.js", "agent/debrief/wording.toml")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([^)#]+\.md)\)", prose(ROOT / "README.md")))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize(("lesson", "language"), [("first-lesson.md", 0), ("first-lesson.zh.md", 1)])
def test_what_a_lesson_puts_in_bold_is_a_label_of_the_console_or_the_debrief(lesson, language):
    wordings = "".join((ROOT / name).read_text("utf-8") for name in WORDINGS)
    pairs = re.findall(r'\["(.*?)", "(.*?)"\]', wordings)
    labels = {pair[language] for pair in pairs} | {"中文"}  # the button for the other language
    bold = {" ".join(words.split()) for words in re.findall(r"\*\*([^*]+)\*\*", prose(ROOT / "docs" / lesson))}
    assert bold
    assert bold <= labels
