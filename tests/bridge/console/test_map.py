"""The chart on the scope, in Chromium."""

from pathlib import Path

from bridge.flying.exercise import load_exercise
from tools.chromium import on_scope

CHART = load_exercise(Path(__file__).parents[1] / "openscope" / "xmpl.json").chart
# Of the brown that STARs are drawn in, and that nothing else is once the holds are hidden.
BROWN = """(scope.draw({ place: true }), scope.pen.getImageData(0, 0, scope.canvas.width, scope.canvas.height).data
    .filter((red, at, all) => at % 4 === 0 && red > all[at + 2] + 20 && all[at + 1] > all[at + 2] + 10).length)"""


def test_each_map_and_procedure_is_drawn_and_can_be_hidden(simulator, site, visit, scope_shows):
    simulator.control(chart=CHART.model_dump(mode="json"))
    page = visit(site.link("/"))
    shown = "scope.layers.filter(({ shown }) => shown).map(({ kind, name }) => name ?? kind)"
    scope_shows(page, shown, ["Coast", "restricted", "WEST1", "GATE2A", "holds", "fixes"])
    page.click("#layers summary")
    page.get_by_label("Holds").uncheck()
    page.get_by_label("Roads").check()
    assert on_scope(page, BROWN) > 100
    page.get_by_label("GATE2A").uncheck()
    assert on_scope(page, BROWN) == 0
    assert on_scope(page, shown) == ["Coast", "Roads", "restricted", "WEST1", "fixes"]
    page.get_by_label("STARs").check()
    assert on_scope(page, BROWN) > 100
