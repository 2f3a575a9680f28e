"""One aircraft's answer to one transmission, in the light of what was said before."""

from agent.phraseology.words import Words, join
from agent.pilot import handoffs, instruments, judgement, lookout, requests, undo
from agent.pilot.crew import Crew
from agent.pilot.decision import Decision
from agent.pilot.memory import Flight, LastTransmission
from agent.pilot.questions import answer_to
from agent.readback.heard import Heard
from bridge.aviation.clearances import standing
from bridge.aviation.commands import Command

CORRECTIONS = frozenset({"negative", "disregard", "say_again"})
_ANSWERS_TO_A_REQUEST = frozenset({"affirm", "approve", "negative", "deny", "stand_by"})
_ABOUT = {"climb": "level", "descend": "level", "turn": "lateral", "speed": "speed"}


def actions_of(heard: Heard) -> set[str]:
    return {command.action for command in heard.commands}


def continues(heard: Heard, flight: Flight) -> bool:
    """Whether a transmission with no callsign carries on from this flight's last one."""
    exchange, actions = flight.exchange, actions_of(heard)
    if exchange is None:
        return False
    replies = _ANSWERS_TO_A_REQUEST if flight.request else frozenset()
    if exchange.unprompted:
        replies |= {"say_again", "go_ahead", "ask"}
    # A call may have cut into another aircraft's dialogue, so a clearance after it needs a callsign.
    if actions and actions <= replies and not heard.doubts:
        return True
    if exchange.unprompted:
        return False
    return bool(actions & CORRECTIONS) or (exchange.open and bool(actions or heard.doubts or heard.unknown_fixes))


def _instructions(heard: Heard) -> tuple[list[Command], list[Command]]:
    """The items to read back, and each "disregard" or "do not" that is about an earlier transmission."""
    items: list[Command] = []
    withdrawals: list[Command] = []
    for command in heard.commands:
        if command.action == "disregard":
            channels = undo.TOPICS.get(str(command.value))
            kept = [item for item in items if channels and item.channel not in channels]
            said = not channels and any(each.action == "disregard" for each in withdrawals)
            withdrawals += [command] if len(kept) == len(items) and not said else []
            items = kept
        elif command.action == "do_not":
            withdrawals.append(command)
        elif command.traits.role != "dialogue":
            items.append(command)
    if heard.unknown_fixes:
        items += _unknown_routings(heard)
    return items, withdrawals


def _unknown_routings(heard: Heard) -> list[Command]:
    """One for each unknown fix that no command names, so that it is queried."""
    asked_about = [each for command in heard.commands for each in (command, command.about) if each]
    named = {name for command in asked_about for name in judgement.fixes_named(command)}
    return [Command(action="direct", value=fix) for fix in heard.unknown_fixes if fix not in named]


def _same(one: Command, other: Command) -> bool:
    return (one.action, one.value, one.unit, one.fix) == (other.action, other.value, other.unit, other.fix)


def decide(heard: Heard, crew: Crew) -> Decision:
    actions, last = actions_of(heard), crew.exchange
    awaiting = last.awaiting if last else []
    items, withdrawals = _instructions(heard)
    decision = Decision(doubts=tuple(dict.fromkeys(heard.doubts)), corrects=bool(actions & CORRECTIONS))
    side = last.side if last and not decision.corrects else None
    decision.side = (heard.side or side) if "heading" in heard.doubts else None
    items = [item.changed(direction=item.direction or side) if item.action == "heading" else item for item in items]
    asked = requests.still_open(crew)
    items = [each for item in items for each in requests.as_requested(item, asked)]
    items = [each for item in items for each in handoffs.staying(item, crew)]
    given = {command.channel for command in standing(items)}

    bare_negative = "negative" in actions and not (items or heard.doubts or awaiting or withdrawals or asked)
    if bare_negative and crew.flight.mistaken_on("similar_callsign"):
        withdrawals = [Command(action="disregard", value="not_yours")]
    elif bare_negative and last and last.reply.commands:
        decision.doubts = ("all",)
    for withdrawal in withdrawals:
        withdraw = _forbid if withdrawal.action == "do_not" else _disregard
        withdraw(str(withdrawal.value), given, crew, decision)
    if given and not decision.restored and last and _answers_the_pilot(given, last):
        decision.corrects = False
    confirmed = [] if withdrawals else _granted(heard, bool(items), crew, decision)
    if "stand_by" in actions and not items:
        decision.opening = "standing_by"

    items = [command for command in decision.restored + confirmed if command.channel not in given] + items
    settled = [*awaiting, *decision.restored, *confirmed]
    unknown = {*heard.unknown_fixes, *(last.unknown_fixes if last else ())}
    waits = False  # "Then ..." means nothing while the item before it is not accepted.
    for command in items:
        count = len(decision.accepted)
        _judge(command, items, any(_same(command, each) for each in settled), waits, unknown, crew, decision)
        waits = len(decision.accepted) == count
    fresh = [command for command in decision.accepted if not any(_same(command, earlier) for earlier in settled)]
    lookout.look_ahead(fresh, crew, decision)
    decision.accepted[:0] = _not_replaced([each for each in decision.restored if each not in items], crew, decision)
    _answer_questions(heard, crew, decision)
    return decision


def _answers_the_pilot(given: set[str], last: LastTransmission) -> bool:
    """Then "negative" rejects what the pilot asked for or did not accept, and no clearance that it is flying."""
    return (last.about_request or last.open or last.reply.kind == "unable") and given.isdisjoint(last.given)


def _forbid(what: str, given: set[str], crew: Crew, decision: Decision) -> None:
    """`given` are the channels that the same transmission has new clearances for."""
    flown, in_doubt = undo.forbid(what, crew)
    if _ABOUT[what] in given:
        decision.restored += [command for command in flown if command.channel in given]
    elif flown:
        decision.restored += flown
        decision.corrects, decision.opening = True, "disregarding"
    elif in_doubt:
        decision.queried.append((in_doubt, Words("", "")))
    else:
        decision.answers += [crew.says(f"not.{what}"), *filter(None, [instruments.level(crew)])]


def _disregard(what: str, given: set[str], crew: Crew, decision: Decision) -> None:
    """It is about the topic named, or else another aircraft's clearance that was taken, or else the last one."""
    last, named = crew.exchange, undo.TOPICS.get(what)
    taken = [] if named else crew.flight.mistaken_on("similar_callsign")
    channels = named or taken or (last.given if last else [])
    back = undo.take_back(channels, crew, any_age=bool(taken), cleared_anew=given)
    decision.restored += back.flown
    decision.withdrawn += back.withdrawn
    whole = back.flown and not (named or taken)
    decision.forgotten += [name for name in crew.flight.mistaken_on("missing_item") if whole or name in channels]
    if back.flown or back.withdrawn or given or (last and last.open):
        decision.opening = "disregarding"
    if back.stands and not (given and given.issuperset(channels)):
        decision.answers.append(back.stands)


def _not_replaced(restored: list[Command], crew: Crew, decision: Decision) -> list[Command]:
    """What was left out for a new clearance that is refused, queried or has to wait. The old one must still end."""
    replaced = {command.channel for command in decision.accepted if not command.when}
    return [each for each in restored if not (each.when or each.channel in replaced or judgement.refusal(each, crew))]


def _granted(heard: Heard, has_items: bool, crew: Crew, decision: Decision) -> list[Command]:
    """What "affirm" or "approved" lets the crew fly: that which it queried, or else requested."""
    flight, actions, last, asked = crew.flight, actions_of(heard), crew.exchange, requests.still_open(crew)
    approvals = [  # but "speed 250 approved" is about the speed
        command
        for before, command in zip([None, *heard.commands], heard.commands, strict=False)
        if command.action == "approve" and (command.value or before is None or before.traits.role != "clearance")
    ]
    if "go_ahead" in actions and not has_items:
        decision.answers.append(asked.words if asked else crew.says("did_not_call"))
    if actions & {"negative", "deny"}:
        flight.request = None if "deny" in actions or not has_items else asked
        return []
    if heard.doubts or not (approvals or "affirm" in actions):
        return []
    if last and last.awaiting and all(approval.value is None for approval in approvals):
        return last.awaiting
    # "Affirm" answers a request only while nothing else has been talked of.
    meant = approvals or (last and last.about_request)
    if asked and meant and all(requests.approves(approval, asked, crew) for approval in approvals):
        flight.request = None
        when = next((approval.when for approval in approvals if approval.when), None)
        return [command.changed(when=when or command.when) for command in asked.commands]
    if approvals and not has_items:
        decision.answers.append(join([crew.says("no_request"), *([asked.words] if asked else [])], crew.language))
    return []


def _judge(
    command: Command,
    items: list[Command],
    confirmed: bool,
    waits: bool,
    unknown: set[str],
    crew: Crew,
    decision: Decision,
) -> None:
    strange = judgement.strange_fixes(command, unknown, crew)
    completed = handoffs.with_frequency(command, crew)
    if reason := judgement.refusal(command, crew, items):
        decision.refused.append((command, reason))
    elif strange and confirmed:
        decision.refused.append((command, crew.says("cannot.unknown_fix")))
    elif strange:
        decision.queried.append((command, crew.says("fix_in_doubt")))
        decision.unknown_fixes += strange
    elif waits and command.follows:
        decision.queried.append((command, Words("", "")))
    elif completed is None:
        decision.doubts += ("contact",)
    elif confirmed:
        wrong_way = judgement.contradicts_altitude(command, crew)
        decision.accepted.append(command.changed(direction=None) if wrong_way else completed)
    elif reason := judgement.doubt(command, crew, items):
        decision.queried.append((command, reason))
    else:
        decision.accepted.append(completed)


def _answer_questions(heard: Heard, crew: Crew, decision: Decision) -> None:
    answers = [answer_to(command, crew) for command in heard.commands if command.action == "ask"]
    decision.answers += dict.fromkeys(answer for answer in answers if answer is not None)
    if None in answers:
        decision.doubts += ("ask",)
