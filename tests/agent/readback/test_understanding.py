"""The rules between the network's clauses and the commands, on clauses that are marked here and not by a model."""

import re

import numpy as np
import pytest

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import tokenize
from agent.readback.clauses import Clause, clauses_of
from agent.readback.fixes import find_fix, mark_fixes
from agent.readback.folder import ModelFolder
from agent.readback.heads import Proposal, Tags, part_of
from agent.readback.heard import Transmission
from agent.readback.layout import Part
from agent.readback.understanding import Understanding
from bridge.aviation.chart import Chart
from bridge.traffic import Aircraft

TRAFFIC = [Aircraft(callsign=callsign, fixes=["BNFSH", "ODINA"]) for callsign in ("FIN62", "SWR7", "DAL270")]
VOCABULARY = ModelFolder().vocabulary


def understood(marked, source=None, chart=None):
    """`marked` has `name[words]` for each clause. The name is a part, or a phrase, whose value follows a colon."""
    tokens, clauses, items, offered = [], [], [], []
    for name, words in re.findall(r"(\w+)\[(.*?)]", marked):
        lead, _, value = words.partition(":")
        start, middle = len(tokens), len(tokens) + len(tokenize(lead))
        said = mark_fixes(tokenize(f"{lead} {value}"), TRAFFIC)
        tokens += [token._replace(start=token.start + 100 * start) for token in said]
        places, phrase = range(start, len(tokens)), PHRASES.get(name)
        part = part_of(phrase) if phrase else Part[name]
        if clauses and part == clauses[-1].part == Part.INSTRUCTION:
            places = range(clauses.pop().places.start, places.stop)
        clauses.append(Clause(part, places, None if part == Part.INSTRUCTION else phrase))
        if phrase and part == Part.INSTRUCTION:
            items.append((start, Item(phrase, tokens[middle:])))
        elif value:
            offered.append(Proposal(PHRASES["heading"], (), 1.0, range(middle, len(tokens)), middle))
    said = Transmission(marked, TRAFFIC, source=source, chart=chart)
    return Understanding(said, "en", tokens, Tags(clauses, [], offered, []), items, Airlines(), VOCABULARY).heard()


def told(heard):
    named = [each.aircraft.callsign for each in heard.addressees]
    return named, [(command.action, command.value) for command in heard.commands]


def test_each_aircraft_has_its_own_clauses():
    heard = understood("CALLSIGN[Finnair 62] climb[climb: FL90] CALLSIGN[Swiss 7] heading[heading: 200]")
    assert told(heard) == (["FIN62"], [("level", 9000)])
    assert [told(other) for other in heard.others] == [(["SWR7"], [("heading", 200)])]


@pytest.mark.parametrize("absent", ["Iberia 4", "Iberia 4410", "four four one zero"])
def test_an_aircraft_that_is_not_here_takes_its_clauses_with_it(absent):
    heard = understood(f"CALLSIGN[Finnair 62] climb[climb: FL90] CALLSIGN[{absent}] heading[heading: 200]")
    assert told(heard) == (["FIN62"], [("level", 9000)])


def test_a_callsign_said_again_starts_nothing_new():
    heard = understood("CALLSIGN[Finnair 62] climb[climb: FL90] CALLSIGN[Finnair 62] heading[heading: 200]")
    assert (told(heard), heard.others) == ((["FIN62"], [("level", 9000), ("heading", 200)]), ())


def test_a_stray_digit_before_the_callsign_addresses_nobody():
    heard = understood("CALLSIGN[five] COURTESY[uh so] CALLSIGN[Finnair 62] climb[climb: FL90]")
    assert told(heard) == (["FIN62"], [("level", 9000)])


def test_an_unknown_airline_is_not_one_of_ours_garbled():
    assert told(understood("CALLSIGN[Pumpkin 62] climb[climb: FL90]", "typed"))[1] == []


def test_a_broadcast_is_nobody_s_to_answer():
    heard = understood("BROADCAST[all stations] qnh[QNH: 1009]")
    assert (heard.broadcast, told(heard)) == (True, ([], [("qnh", 1009)]))


def test_nothing_in_a_message_to_relay_is_flown():
    heard = understood("CALLSIGN[Finnair 62] relay[tell Iberia 44] frequency[contact: 118.1]")
    assert [(command.action, command.flown) for command in heard.commands] == [("relay", False)]
    assert "118.1" in heard.commands[0].value


def test_a_question_offers_its_value_and_flies_nothing():
    (question,) = understood("CALLSIGN[Finnair 62] ask_able[can you take heading: 240]").commands
    assert (question.action, question.about.action, question.about.value) == ("ask", "heading", 240)


def test_a_remark_is_repeated_as_the_pilot_would_say_it_and_marked():
    (remark,) = understood("CALLSIGN[Finnair 62] remark[dim your lights for me]").commands
    assert (remark.value, remark.flown) == ("dim our lights for you", False)


def test_an_instruction_with_no_known_phrase_in_it_is_repeated():
    assert told(understood("CALLSIGN[Finnair 62] INSTRUCTION[chase the sunset]"))[1] == [("remark", "chase the sunset")]


@pytest.mark.parametrize("clause", ["DEBRIS[qwerty]", "remark[4 4 1 0]", "WITHDRAWN[descend no sorry]"])
def test_what_was_not_made_out_is_asked_for(clause):
    heard = understood(f"CALLSIGN[Finnair 62] {clause}")
    assert (heard.commands, bool(heard.doubts)) == ((), True)


@pytest.mark.parametrize(("callsign", "doubts"), [("Finnair 62 qwerty", ("all",)), ("Finnair 62 heavy", ())])
def test_a_word_that_was_taken_for_part_of_the_callsign_is_asked_for(callsign, doubts):
    assert understood(f"CALLSIGN[{callsign}]").doubts == doubts


def test_the_words_before_a_corrected_value_are_no_remark():
    heard = understood("CALLSIGN[Finnair 62] INSTRUCTION[fly a heading] WITHDRAWN[140 sorry] heading[: 150]")
    assert told(heard)[1] == [("heading", 150)]


@pytest.mark.parametrize(
    ("clauses", "remark"),
    [
        ("approve_climb[climb is not approved]", "climb is not approved"),
        ("descend[descend: FL100] by_fix[not before: ODINA]", "descend FL100 not before ODINA"),
        ("approve[approved] expect[in 2 minutes]", "approved in 2 minutes"),
        ("after_fix[after: ODINA] heading[expect heading: 140]", "after ODINA expect heading 140"),
        ("hold[hold at: ODINA] INSTRUCTION[until time 0915]", "hold at ODINA until time 0915"),
        ("approve[approved after ODINA]", "approved after ODINA"),
    ],
)
def test_a_clause_with_a_word_left_over_that_matters_is_only_repeated(clauses, remark):
    (command,) = understood(f"CALLSIGN[Finnair 62] {clauses}").commands
    assert (command.action, command.value, command.flown) == ("remark", remark, False)


@pytest.mark.parametrize(
    "callsigns", ["CALLSIGN[Finnair 62 and Swiss 7]", "CALLSIGN[Finnair 62] COURTESY[and] CALLSIGN[Swiss 7]"]
)
def test_two_aircraft_that_are_called_together_both_comply(callsigns):
    heard = understood(f"{callsigns} speed[speed: 250]")
    assert [told(each) for each in (heard, *heard.others)] == [([name], [("speed", 250)]) for name in ("FIN62", "SWR7")]


@pytest.mark.parametrize(
    ("clauses", "commands"),
    [
        ("direct[proceed to: ODINA] route[via: BNFSH]", [("route", ["BNFSH", "ODINA"])]),
        ("direct[proceed to: ODINA] route[then: BNFSH]", [("direct", "ODINA"), ("route", ["BNFSH"])]),
        ("route[via: ODINA L9 BNFSH]", [("route", ["ODINA", "L9", "BNFSH"])]),
        ("airway[join: L9] INSTRUCTION[to ODINA]", [("remark", "join L9 to ODINA")]),
        ("route[via: ODINA] airway[airway:] route[: BNFSH]", []),
    ],
)
def test_a_routing_is_flown_whole_and_in_order_or_not_at_all(clauses, commands):
    assert told(understood(f"CALLSIGN[Finnair 62] {clauses}"))[1] == commands


@pytest.mark.parametrize(("said", "commands"), [("two one three", []), ("213", [("speed", 213)])])
def test_an_odd_speed_is_flown_only_in_digits(said, commands):
    assert told(understood(f"CALLSIGN[Finnair 62] speed[speed: {said}]"))[1] == commands


@pytest.mark.parametrize(
    ("lead", "degrees", "action"),
    [("turn right", "180", "turn"), ("turn right heading", "180", "heading"), ("turn right", "090", "heading")],
)
def test_degrees_with_no_word_of_a_heading_are_a_turn(lead, degrees, action):
    heard = understood(f"CALLSIGN[Finnair 62] right_heading[{lead}: {degrees}] COURTESY[degrees]")
    assert told(heard)[1] == [(action, int(degrees))]


@pytest.mark.parametrize(("said", "doubts"), [("cleared ILS runway toward", ("approach",)), ("cleared ILS", ())])
def test_an_approach_whose_runway_was_not_made_out_is_asked_for(said, doubts):
    assert understood(f"CALLSIGN[Finnair 62] ils[{said}]").doubts == doubts


@pytest.mark.parametrize(
    ("clause", "types"),
    [
        ("ils[cleared eyeless runway: 22]", ["ILS"]),
        ("rnav[cleared GPS runway: 22]", ["RNAV"]),
        ("rnav[cleared RMP runway: 22]", [None]),
        ("visual[cleared banana runway: 22]", [None]),
        ("rnav[cleared VOR runway: 22]", []),
        ("ils[cleared MLS runway: 22]", []),
        ("approach[cleared TACAN runway: 22]", []),
    ],
)
def test_an_approach_is_of_no_type_that_was_not_said(clause, types):
    heard = understood(f"CALLSIGN[Finnair 62] {clause}")
    assert ([command.type for command in heard.commands], bool(heard.doubts)) == (types, not types)


def test_a_deviation_s_limit_is_no_denial():
    heard = understood("CALLSIGN[Finnair 62] left_deviation[deviate left] up_to_miles[not more than: 10]")
    assert told(heard)[1] == [("deviation", 10)]


@pytest.mark.parametrize(("lead", "waits"), [("if the ride worsens", True), ("if able", False), ("if you can", False)])
def test_an_if_that_the_network_passed_over_still_holds_the_clearance_back(lead, waits):
    (command,) = understood(f"CALLSIGN[Finnair 62] climb[{lead} climb: FL90]").commands
    assert bool(command.when) == waits


@pytest.mark.parametrize("word", ["correction", "sorry, I mean"])
def test_a_callsign_that_is_corrected_addresses_nobody(word):
    heard = understood(f"CALLSIGN[Swiss 7] negative[{word}] CALLSIGN[Finnair 62] climb[climb: FL90]")
    assert (told(heard), heard.others) == ((["FIN62"], [("level", 9000)]), ())


@pytest.mark.parametrize(
    ("clauses", "action"),
    [
        ("circuit[make short approach]", "short_approach"),
        ("circuit[make short approach next time]", "circuit"),
        ("roger[he will] circuit[make short approach]", "circuit"),
    ],
)
def test_a_standard_phrase_that_stands_alone_is_never_only_repeated(clauses, action):
    assert [command.action for command in understood(f"CALLSIGN[Finnair 62] {clauses}").commands] == [action]


def test_the_side_of_a_heading_in_doubt_is_kept():
    heard = understood("CALLSIGN[Finnair 62] left_heading[turn left heading: 400]")
    assert (heard.doubts, heard.side) == (("heading",), "left")


@pytest.mark.parametrize(
    "marked",
    ["climb_maintain[do not climb maintain: FL 90]", "do_not_climb[don't] climb_maintain[climb maintain: FL 90]"],
)
def test_a_forbidden_climb_does_not_run_on_into_maintain(marked):
    commands = understood(f"CALLSIGN[Finnair 62] {marked}").commands
    assert [(each.value, each.direction) for each in commands if each.action == "level"] == [(9000, None)]
    assert "remark" not in [each.action for each in commands]


def test_information_alone_needs_no_question():
    heard = understood("CALLSIGN[Finnair 62] roger[the ride is smooth ahead]")
    assert (heard.commands, heard.doubts) == ((), ())


@pytest.mark.parametrize(
    ("said", "source", "unknown"),
    [("modina", "recognised", ()), ("modina", "typed", ("MODINA",)), ("banjo", "recognised", ("BANJO",))],
)
def test_a_weak_match_of_a_fix_is_not_flown(said, source, unknown):
    assert understood(f"CALLSIGN[Finnair 62] direct[direct: {said}]", source).unknown_fixes == unknown


@pytest.mark.parametrize(("said", "ident"), [("BELOW", None), ("BALTO", "BALTU"), ("MELLOW", "OMELO")])
def test_a_word_that_sounds_like_one_fix_and_is_spelled_like_another_is_neither(said, ident):
    fix = find_fix(said, Aircraft(callsign="FIN62", fixes=["OMELO", "BALTU", "RUDAP"]), "recognised")
    assert (fix and fix.ident) == ident


@pytest.mark.parametrize(
    ("clause", "source", "names"),
    [
        ("arrival[cleared: one whiskey]", "recognised", []),
        ("descend_via[descend: via the two]", "recognised", []),
        ("arrival[follow the: lm one romeo]", "recognised", []),
        ("arrival[follow the: lm 1R]", "typed", ["lm 1R"]),
        ("arrival[follow the: lima mike one romeo]", "recognised", ["LM1R"]),
        ("descend_via[descend via: the Odina arrival]", "recognised", ["Odina"]),
        ("descend_via[descend via: the arrival]", "recognised", [None]),
        ("departure[cleared: nine alpha]", "recognised", ["9A"]),
    ],
)
def test_a_procedure_with_no_name_is_asked_for_unless_the_chart_has_it(clause, source, names):
    chart = Chart(fixes={"ODINA": (46, 8)}, sids={"9A": {"route": "ODINA"}})
    heard = understood(f"CALLSIGN[Finnair 62] {clause}", source, chart)
    assert ([command.value for command in heard.commands], heard.doubts) == (names, () if names else ("procedure",))


@pytest.mark.parametrize(
    ("clauses", "doubts"),
    [
        ("taxi[taxi via: alpha] taxi_runway[qwerty to runway: 22]", ("taxi",)),
        ("taxi[taxi via qwerty and: alpha]", ("taxi",)),
        ("taxi[taxi via: alpha] DEBRIS[qwerty]", ("taxi",)),
        ("taxi_runway[taxi via qwerty to runway: 22]", ("taxi",)),
        ("taxi_runway[taxi to runway: 22] approach_via[via: qwerty]", ("taxi", "approach")),
        ("taxi_runway[taxi qwerty charlie to runway: 22]", ("taxi",)),
        ("taxi_runway[taxi qwerty to runway: 22]", ("taxi",)),
        ("taxi[taxi via twy: A]", ()),
        ("taxi[qwerty taxi via: alpha] hold_short[hold short runway: 22]", ()),
        ("taxi[taxi via: alpha] COURTESY[qwerty]", ()),
        ("taxi[taxi via: alpha] taxi_to[towards: qwerty]", ()),
    ],
)
def test_a_taxi_route_with_a_garbled_word_in_it_is_asked_for(clauses, doubts):
    heard = understood(f"CALLSIGN[Finnair 62] {clauses}")
    assert (heard.doubts, "taxi" in dict(told(heard)[1])) == (doubts, not doubts)


@pytest.mark.parametrize(
    ("rest", "source", "doubts"),
    [
        ("taxi_runway[hopper to runway: 22]", "recognised", ("taxi",)),
        ("remark[apart]", "steered", ("taxi",)),
        ("remark[apart]", "typed", ()),
        ("remark[slowly]", "steered", ()),
        ("remark[mind the mower]", "steered", ()),
        ("taxi_to[towards: the apron]", "steered", ()),
    ],
)
def test_a_rare_word_beside_a_recognised_taxi_route_may_be_a_taxiway(rest, source, doubts):
    assert understood(f"CALLSIGN[Finnair 62] taxi[taxi via: alpha] {rest}", source).doubts == doubts


@pytest.mark.parametrize(
    ("rest", "doubts"),
    [
        ("DEBRIS[cue and age one zero zero nine]", ("remark",)),
        ("INSTRUCTION[cue and age niner eight seven]", ("remark",)),
        ("INSTRUCTION[qwerty one five zero]", ()),
        ("INSTRUCTION[leaving flight level two one zero]", ()),
        ("INFORMATION[wind two seven zero]", ()),
        ("DEBRIS[qwerty two]", ()),
    ],
)
def test_a_spoken_number_that_is_in_no_item_is_not_passed_over(rest, doubts):
    heard = understood(f"CALLSIGN[Finnair 62] heading[heading: one five zero] {rest}", "steered")
    assert (heard.doubts, told(heard)[1]) == (doubts, [("heading", 150)])


@pytest.mark.parametrize(
    ("said", "doubts"),
    [
        ("turn right heading one five zero qwerty", ("heading",)),
        ("descend flight level eight zero qwerty speed 210", ("level", "speed")),
        ("heading 150 qwerty QNH 1009", ("heading", "qnh")),
        ("maintain 3000 feet in the qwerty area", ()),
        ("follow the qwerty lane", ()),
    ],
)
def test_a_clearance_with_a_garbled_word_is_asked_for_and_not_repeated(said, doubts):
    heard = understood(f"CALLSIGN[Finnair 62] remark[{said}]")
    assert (heard.doubts, told(heard)[1]) == (doubts, [] if doubts else [("remark", said)])


@pytest.mark.parametrize("part", ["CALLSIGN", "WITHDRAWN"])
def test_disregard_between_two_callsigns_is_for_the_first(part):
    heard = understood(f"{part}[Swiss 7] disregard[disregard] CALLSIGN[Finnair 62] climb[climb: FL90]")
    wanted = [(["SWR7"], [("disregard", None)]), (["FIN62"], [("level", 9000)])]
    assert [told(each) for each in (heard, *heard.others)] == wanted


def test_an_aircraft_that_is_named_after_not_flies_nothing():
    heard = understood("CALLSIGN[Finnair 62] WITHDRAWN[not] CALLSIGN[Swiss 7] climb[climb: FL90]")
    assert (told(heard), heard.doubts, heard.others) == ((["FIN62"], []), ("level",), ())


def chances(*parts):
    """Each token is sure of its part."""
    return np.log(np.eye(len(Part), dtype=np.float32)[list(parts)] * 0.999 + 0.0001)


def test_no_clause_ends_inside_a_numeral():
    tokens, parts = tokenize("climb 4500"), [Part.INSTRUCTION] * 4 + [Part.INFORMATION]
    assert [clause.places for clause in clauses_of(tokens, chances(*parts))] == [range(5)]


def test_one_doubtful_word_starts_no_clause():
    scores = chances(*[Part.INFORMATION] * 3)
    scores[1, [Part.INFORMATION, Part.INSTRUCTION]] = np.log([0.3, 0.7])
    assert [clause.part for clause in clauses_of(tokenize("he went around"), scores)] == [Part.INFORMATION]


def test_a_toss_up_between_a_remark_and_information_is_repeated():
    scores = chances(*[Part.INFORMATION] * 2)
    scores[:, [Part.INFORMATION, Part.REMARK]] = np.log([0.55, 0.45])
    assert [clause.part for clause in clauses_of(tokenize("lights on"), scores)] == [Part.REMARK]


@pytest.mark.parametrize(
    ("marked", "asked_of"),
    [
        ("heading[heading: three four five] INSTRUCTION[seven]", "typed steered"),
        ("heading[heading: one five zero] DEBRIS[two]", "typed steered"),
        ("heading[heading seven: one two zero]", "typed steered"),
        ("heading[heading two: one two zero]", "typed"),
        ("heading[heading: one two zero] INSTRUCTION[four spacing]", "typed"),
        ("heading[heading one: one two zero]", "steered"),
        ("heading[heading: one two zero] INSTRUCTION[one two zero]", ""),
        ("heading[heading: one two zero] INSTRUCTION[five miles]", ""),
        ("heading[heading: one two zero] INFORMATION[six in the queue]", ""),
    ],
)
def test_a_digit_too_many_is_asked_about_unless_the_source_explains_it(marked, asked_of):
    sources = ("typed", "steered", "recognised")
    doubts = {each: understood(f"CALLSIGN[Finnair 62] {marked}", each).doubts for each in sources}
    assert doubts == {each: ("heading",) * (each in asked_of) for each in sources}


@pytest.mark.parametrize(("rest", "doubts"), [("report five", ("contact",)), ("good day", ())])
def test_a_frequency_does_not_end_at_a_misheard_point(rest, doubts):
    marked = f"CALLSIGN[Finnair 62] contact[contact: tower] frequency[: one two nine] INSTRUCTION[{rest}]"
    assert understood(marked).doubts == doubts


@pytest.mark.parametrize("source", ["typed", "steered", None])
@pytest.mark.parametrize("value", ["one four eleven", "zero nine thirteen"])
def test_a_heading_is_not_cut_out_of_a_longer_number(value, source, listener):
    (heard,) = listener.hear([Transmission(f"Finnair 62 fly heading {value}", TRAFFIC, source=source)])
    assert (heard.commands, heard.doubts) == ((), ("heading",))


@pytest.mark.parametrize(
    ("marked", "source", "doubts"),
    [
        ("contact[the: niner radar] squawk[squawk: 4512]", "steered", ("contact",)),
        ("contact[call on: radar] squawk[squawk: 4512]", None, ("contact",)),
        ("contact[call the: tower] squawk[squawk: 4512]", "steered", ()),
        ("contact[contact: radar] squawk[squawk: 4512]", "steered", ()),
        ("contact[the: niner radar] frequency[: 124.5] squawk[squawk: 4512]", "steered", ()),
        ("squawk[squawk: 4512] contact[over to: radar]", "steered", ()),
        ("contact[ctc: radar] squawk[squawk: 4512]", "typed", ()),
    ],
)
def test_a_misheard_name_of_the_calling_station_is_no_hand_off(marked, source, doubts):
    assert understood(f"CALLSIGN[Finnair 62] {marked}", source).doubts == doubts
