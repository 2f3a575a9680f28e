"""Has a good and a bad scripted controller work each shipped exercise, and checks what the debrief finds.

python -m tools.check_debrief [EXERCISE ...]
"""

import sys
import tempfile
from pathlib import Path

from agent.debrief import Debrief
from agent.readback.listener import Listener
from bridge.flying.exercise import shipped_exercises
from tools.controllers.bad import PLANTED
from tools.controllers.good import controller

GOOD_MINUTES = 30


def findings(name, record, listener, minutes, slips=(), cues=()):
    """Counted or not."""
    controller(name, slips, cues).work(record, minutes, listener)
    return sorted((each.kind, *each.callsigns) for each in Debrief(record).review.findings)


def main(names):
    listener, wrong = Listener(device="cpu"), 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names or shipped_exercises():
            *script, planted = PLANTED[name]
            for who, work, wanted in (("good", [GOOD_MINUTES], []), ("bad", script, sorted(planted))):
                found = findings(name, Path(folder, f"{name}-{who}.db"), listener, *work)
                wrong += found != wanted
                print(f"{name}, {who}: {len(found)} found, {len(wanted)} planted", found if found != wanted else "")
    sys.exit(wrong and f"{wrong} runs differ")


if __name__ == "__main__":
    main(sys.argv[1:])
