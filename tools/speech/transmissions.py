"""Seeded requests whose text is in radio words, each with traffic of its own."""

import re
from itertools import count
from random import Random

from agent.phraseology.callsigns import Airlines
from agent.phraseology.numbers import spell
from bridge.traffic import Aircraft
from training.readback.corpus.generator import samples

AIRLINES = Airlines()
STATIONS = ("Vienna", "Munich", "London", "Zurich", "Warsaw", "Budapest", "Maastricht", "Bremen", "Milan", "Oslo")
UNITS = ("radar", "tower", "ground", "approach", "control", "")


def _said(characters):
    return spell(str(characters), "en").spoken


def _aircraft(dice, fixes):
    airline = dice.choice([each for each in AIRLINES.by_icao.values() if each.telephony])
    letters = "".join(dice.choices("ABCDEFGHJKLMNPQRSTUVWXYZ", k=dice.choice([0, 0, 0, 1, 2])))
    digits = dice.randint(1, 3 - len(letters)) + dice.randrange(2)
    return {"callsign": f"{airline.icao}{dice.randrange(10 ** (digits - 1), 10**digits)}{letters}", "fixes": fixes}


def _fix(dice):
    return "".join(
        dice.choice("AEIOU" if letter == "v" else "BDGKLMNPRSTV") for letter in dice.choice(["cvcvc", "vccvc"])
    )


def _clearances(dice, fixes):
    pick = dice.choice
    side, runway = pick(["left", "right"]), _said(f"{dice.randint(1, 36):02}") + pick(["", "", " left", " right"])
    level = f"{pick(['flight level', 'flight level', 'to flight level', 'level'])} {_said(dice.randrange(60, 400, 10))}"
    altitude = f"{pick(['', 'to ', 'altitude '])}{_said(dice.randint(3, 6))} thousand feet"
    heading, pressure = _said(f"{dice.randrange(5, 361, 5):03}"), f"QNH {_said(dice.randint(990, 1035))}"
    wind = f"wind {_said(f'{dice.randrange(10, 361, 10):03}')} degrees {_said(dice.randint(2, 18))} knots"
    megahertz = f"{dice.randrange(118_000, 136_000, 25) / 1000:g}"
    frequency = _said(megahertz if "." in megahertz else f"{megahertz}.0")
    contact = f"contact {pick(STATIONS)} {pick(UNITS)} {frequency.replace('decimal', pick(['decimal', 'point']))}"
    direct = f"{pick(['proceed direct', 'direct', 'proceed direct to', 'cleared direct'])} {pick(fixes).capitalize()}"
    turn = pick([f"turn {side} heading {heading}", f"fly heading {heading}", f"{side} heading {heading}"])
    speed = f"{pick(['reduce speed', 'speed', 'reduce speed to'])} {_said(dice.randrange(160, 290, 10))} knots"
    taxiways = _said("".join(dice.sample("ABCDEFGHJKLMNP", dice.randint(1, 3))))
    vertical = f"{pick(['climb', 'descend', 'continue climb', 'continue descent'])} {level}"
    return pick(
        [
            [vertical],
            [vertical],
            ["radar contact", vertical],
            [f"descend {altitude}", pressure],
            [turn],
            [turn, vertical],
            [direct],
            [direct, vertical],
            [speed],
            [contact],
            [contact, pick(["good day", "goodbye", "bye bye"])],
            [contact, pick(["good day", "goodbye", "bye bye"])],
            [f"squawk {_said(f'{dice.randrange(0o1000, 0o7000):o}')}"],
            [turn, f"cleared ILS approach runway {runway}", "report established"],
            [f"runway {runway}", pick(["cleared to land", "cleared for takeoff"]), wind],
            [pick([f"line up runway {runway}", f"line up and wait runway {runway}", f"cross runway {runway}"])],
            [f"taxi to holding point runway {runway} via {taxiways}"],
            [pick(["start up approved", "push back approved"]), pressure],
        ]
    )


def _traffic(dice):
    fixes = sorted({_fix(dice) for _ in range(20)})
    return [_aircraft(dice, fixes) for _ in range(8)]


def routine(seed):
    """The commonest clearances, in ICAO's words."""
    for number in count():
        dice = Random(f"{seed} {number}")
        traffic = _traffic(dice)
        called = dice.choice(traffic)
        greeting = dice.choice([[]] * 5 + [["good morning"], [f"{dice.choice(STATIONS)} radar", "good afternoon"]])
        parts = [AIRLINES.words(Aircraft(**called), "en").spoken, *greeting, *_clearances(dice, called["fixes"])]
        text = " ".join(dice.choice([", ", " "]).join(parts).split())
        yield {"text": text.replace("niner", dice.choice(["nine", "niner"])), "traffic": traffic}


def varied(seed):
    """From the listener's corpus: all its kinds of transmission and its wordings, where they can be read aloud."""
    dice = Random(seed)
    for sample in samples(seed, ["en"], noise=False):
        if sample.callsign and not re.search(r"\d", sample.text) and len(sample.text.split()) <= 30:
            traffic, names = _traffic(dice), re.findall(r"\b[A-Z]{5}\b", sample.text)
            fixes = sorted({*traffic[0]["fixes"], *names})
            traffic = [{**each, "fixes": fixes} for each in [{"callsign": sample.callsign}, *traffic[1:]]]
            yield {"text": sample.text, "traffic": sorted(traffic, key=lambda each: each["callsign"])}


def _called(aircraft):
    return AIRLINES.words(Aircraft(**aircraft), "en").spoken.replace("niner", "nine")


def a_flight_number_one_digit_out(text, traffic, dice):
    called = next(each for each in traffic if text.startswith(_called(each)))
    *_, last = re.finditer(r"\d", callsign := called["callsign"])
    other = f"{callsign[: last.start()]}{(int(last[0]) + dice.randint(0, 7)) % 9 + 1}{callsign[last.end() :]}"
    return text.replace(_called(called), _called({"callsign": other}))


def a_fix_that_is_not_there(text, traffic, dice):
    return re.sub(r"(direct (?:to )?)[A-Z]\w+", lambda direct: direct[1] + _fix(dice).capitalize(), text)


def a_heading_or_code_a_digit_short(text, traffic, dice):
    return re.sub(r"(heading \w+ \w+|squawk \w+ \w+ \w+) \w+", r"\1", text)


SLIPS = (a_flight_number_one_digit_out, a_fix_that_is_not_there, a_heading_or_code_a_digit_short)


def misspoken(seed, slip):
    dice = Random(seed)
    for request in routine(seed):
        text = request["text"].replace("niner", "nine")
        if (slipped := slip(text, request["traffic"], dice)) != text:
            yield {**request, "text": slipped}
