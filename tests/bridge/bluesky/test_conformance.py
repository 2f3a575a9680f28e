"""The adapter as a paired simulator, over the wire."""

import time

from agent.conform import TOPICS, Check
from agent.conform.trials import TRIALS
from agent.exercise import running
from bridge.flying.exercise import SHIPPED, load_exercise
from bridge.messages import Call, Status, Traffic

HIGH = (
    '{ callsign = "SWR16", type = "A320", position = "WESKO", altitude_ft = 30000, speed_kt = 280, route = "ESTRA" },'
)


def awaited(client, kind, fits):
    deadline = time.monotonic() + 120
    while not (isinstance(message := client.receive(1), kind) and fits(message)):
        assert time.monotonic() < deadline
    return message


def test_bluesky_reports_back_flies_unheard_calls_and_passes_every_trial(tmp_path):
    written = (SHIPPED / "approach-en.toml").read_text(encoding="utf-8").replace("flights = [", "flights = [" + HIGH)
    (tmp_path / "a.toml").write_text(written, encoding="utf-8")
    with running(load_exercise(tmp_path / "a.toml"), pace=5) as run, run.daemon.client(topics=TOPICS) as client:
        awaited(client, Traffic, lambda picture: picture.time > 1)
        client.control(status=True)
        assert awaited(client, Status, lambda status: status.whole).cleared["BAW12A"]["heading"]["value"] == 180

        client.ask("Speedbird 12A, resume own navigation")
        awaited(client, Call, lambda call: call.text.startswith("Unable resume own navigation"))
        client.control(emergency={"callsign": "BAW12A", "kind": "radio_failure"})
        awaited(client, Traffic, lambda picture: "7600" in [each.squawk for each in picture.aircraft])
        client.control(end_emergency="BAW12A")

        with Check(client, pace=1000, wait_s=120) as check:
            verdicts = list(check.verdicts())
    assert [str(verdict) for verdict in verdicts if verdict.result != "flown"] == []
    assert len(verdicts) == len(TRIALS)
