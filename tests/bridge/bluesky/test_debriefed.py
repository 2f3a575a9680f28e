"""Scripted controllers in BlueSky, and their debriefs. `tools/check_debrief.py` flies the good one for longer."""

import pytest

from bridge.flying.exercise import shipped_exercises
from tools.check_debrief import findings
from tools.controllers.bad import PLANTED


@pytest.mark.parametrize("name", shipped_exercises())
def test_a_good_controller_gets_no_finding(name, tmp_path, listener):
    assert findings(name, tmp_path / "r.db", listener, PLANTED[name].minutes) == []


@pytest.mark.parametrize("name", shipped_exercises())
def test_a_bad_controller_gets_each_planted_fault_and_no_other(name, tmp_path, listener):
    *script, planted = PLANTED[name]
    assert findings(name, tmp_path / "r.db", listener, *script) == sorted(planted)
