import json

from agent.logs import Throttle, configure_logs


def test_warnings_that_were_held_back_are_counted_in_the_end(capsys):
    configure_logs("info")
    throttle = Throttle()
    for number in range(98):
        throttle.warn("kind", "refused", number=number)
    throttle.release()
    throttle.release(all_of_them=True)
    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [(line["times"], line["number"]) for line in lines] == [(1, 0), (97, 97)]
