"""Rewrite the parts of the manual that come from the code: the tables of actions, and the dialogue's answers."""

import json
import re
from collections import defaultdict
from pathlib import Path

from agent.phraseology.table import PHRASES
from agent.pilot import Pilot
from agent.readback.listener import Listener
from agent.seat import Equipment, Seat
from bridge import messages
from bridge.aviation.actions import ACTIONS

DOCS = Path(__file__).parents[1] / "docs"
PAGES = (DOCS / "commands.md", DOCS / "protocol.md")
WAYS = {"in": "->", "out": "<-"}
VALUES = {
    "none": "null",
    "number": "a number",
    "level": "a level",
    "limit": "a level or a speed",
    "runway": "a runway",
    "place": "a string",
    "fix": "a fix",
    "fixes": "a list of fixes",
    "frequency": "a frequency",
    "code": "a string",
    "words": "a string",
    "taxiways": "a list of taxiways",
}


def _names(names):
    return ", ".join(f"`{name}`" for name in names)


def _table(heads, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _action_row(action, traits):
    phrases = [phrase for phrase in PHRASES.values() if phrase.action == action or action in phrase.details]
    wordings = [each for phrase in phrases if phrase.action == action for each in phrase.wordings["en"] if each != "{}"]
    said = re.sub(r"[][]", "", wordings[0]).replace("{}", "…")
    types = _names(dict.fromkeys(phrase.fixed["type"] for phrase in phrases if "type" in phrase.fixed))
    fields = [f"`unit` ({_names(filter(None, traits.units))})"] * bool(traits.units)
    fields += [f"`type` ({types})" if name == "type" and types else f"`{name}`" for name in traits.fields]
    return f"`{action}`", said, VALUES[traits.value] + ", or null" * traits.optional, ", ".join(fields)


def actions():
    published = {action: traits for action, traits in ACTIONS.items() if traits.role != "dialogue"}
    rows = [_action_row(action, traits) for action, traits in published.items() if traits.value != "echo"]
    return _table(("`action`", "Read back, for example, as", "`value`", "Other fields"), rows)


def repeated():
    echoes = [action for action, traits in ACTIONS.items() if traits.value == "echo"]
    return _table(("`action`",), [(_names(echoes),)])


def flown():
    shared = {traits.channel for traits in ACTIONS.values()}
    by_channel = defaultdict(lambda: defaultdict(list))
    for action, traits in ACTIONS.items():
        channel = traits.channel or action
        if traits.role != "dialogue":
            by_channel[f"`{channel}`" if channel in shared else "each its own"][traits.flown].append(action)
    rows = sorted(by_channel.items(), key=lambda row: not row[0].startswith("`"))
    return _table(
        ("Channel", "Fly it, or report it `refused`", "Fly it if you can", "Nothing to fly"),
        [(channel, *(_names(actions[how]) for how in ("yes", "no", "nothing to fly"))) for channel, actions in rows],
    )


def cancelled():
    alike = defaultdict(list)
    for action, traits in ACTIONS.items():
        if ended := (*traits.cancels, *traits.ends, *traits.completes):
            alike[_names(ended) + ", at the same runway or taxiway" * traits.at_one_place].append(action)
    return _table(("This action", "also ends the channels"), [(_names(each), ended) for ended, each in alike.items()])


def lapsing():
    alike = defaultdict(list)
    for action, traits in ACTIONS.items():
        if traits.lapses_to:
            alike[traits.lapses_to].append(action)
    return _table(("At the `until` of", "fly"), [(_names(each), _names([then])) for then, each in alike.items()])


def dialogue_of(page):
    """The sample's messages, each with its topic."""
    return [(topic, json.loads(body)) for topic, body in re.findall(r"^(?:->|<-) (\S+) +(\{.*)$", page, re.MULTILINE)]


def answered(block, listener):
    """The block's comments and what it sends, with what the pilot now says to that."""
    seat, lines = Seat("default", Pilot(airlines=listener.airlines), Equipment(listener, None, 0)), []
    for line in (line for line in block.splitlines() if not line.startswith(WAYS["out"])):
        lines.append(line)
        for topic, fields in dialogue_of(line):
            message = messages.validate(topic, fields)
            if topic == "instruction":
                outputs = seat.answer(message, listener.hear([seat.transmission(message)])[0], 0).outputs
            else:
                outputs = seat.apply(message).outputs
            lines += [f"{WAYS['out']} {topic} {json.dumps(fields, ensure_ascii=False)}" for topic, fields in outputs]
    return "\n".join(lines)


def rewritten(page, listener):
    for table in (actions, repeated, flown, cancelled, lapsing):
        page = re.sub(rf"(<!-- {table.__name__} -->\n\n)(?:\|.*\n)*", rf"\g<1>{table()}\n", page)
    return re.sub(r"(?<=```text\n).*?(?=\n```)", lambda block: answered(block[0], listener), page, flags=re.DOTALL)


if __name__ == "__main__":
    listener = Listener(device="cpu")
    for path in PAGES:
        path.write_text(rewritten(path.read_text(encoding="utf-8"), listener), encoding="utf-8")
