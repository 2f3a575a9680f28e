"""Draws a value of each kind and words it as a controller would say or type it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

from agent.phraseology.callsigns import Airline, Airlines, in_groups
from agent.phraseology.numbers import count, spell
from agent.phraseology.tokens import ALPHABET, COUNTING_DIGITS_ZH, RADIO_DIGITS_ZH
from agent.phraseology.words import Language
from bridge.aviation.levels import METRIC_FEET, METRIC_SPOKEN
from bridge.files.settings import read_toml

_EVERYDAY = str.maketrans(RADIO_DIGITS_ZH, COUNTING_DIGITS_ZH)
# The first level of GB 2312: the 3,755 commonest characters.
COMMON_CHARACTERS = bytes(
    byte for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF if row < 0xD7 else 0xFA) for byte in (row, cell)
).decode("gb2312")


@cache
def word_lists() -> dict[str, Any]:
    """words.toml, with each string split into its entries."""
    tables = read_toml(Path(__file__).with_name("words.toml"))
    return {
        name: {
            key: text.split() if name == "chatter" else [entry.strip() for entry in text.split(",")]
            for key, text in table.items()
        }
        for name, table in tables.items()
    }


@cache
def _airlines(language: Language) -> list[Airline]:
    return [airline for airline in Airlines().by_icao.values() if airline.chinese or language == "en"]


@dataclass
class Values:
    """One method for each kind of value in the wording files. A word that starts with ~ is not part of the value."""

    random: Random
    language: Language
    style: str  # "us" or "icao"; "radio" or "everyday" digits in Chinese
    typed: float  # the chance that a number is in numerals

    def __call__(self, kind: str) -> str:
        return str(getattr(self, kind)())

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _any(self, *options: str) -> str:
        return self.random.choice(options)

    def _spelled(self, text: str, letters: bool = False) -> str:
        """In Chinese, letters stay as they are written unless `letters` asks for their names."""
        if self._chance(self.typed):
            return text
        if self.language == "zh":
            spoken = "".join(
                spell(char, "zh").spoken if not char.isalpha() else f" {ALPHABET[char]} " if letters else char
                for char in text
            )
            return spoken.translate(_EVERYDAY) if self.style == "everyday" else spoken
        spoken = spell(text, "en").spoken
        return spoken.replace("niner", self._any("nine", "nine", "niner")).replace(
            "decimal", self._any("point", "point", "decimal")
        )

    def _counted(self, number: int) -> str:
        return str(number) if self._chance(self.typed) else count(number, self.language).spoken

    def _grouped(self, text: str, share: float) -> str:
        """Digit by digit, or a `share` of the time as a person counts: "one eighty", 两百五."""
        if text.startswith("0") or self._chance(self.typed) or not self._chance(share):
            return self._spelled(text)
        return count(int(text), "zh").spoken if self.language == "zh" else in_groups(text)

    def level(self) -> str:
        if self.language == "zh":
            return self._level_zh()
        if self._chance(0.05):
            metres = self._counted(self.random.choice(list(METRIC_FEET)))
            return f"{'flight level ' * self._chance(0.2)}{metres} {self._any('meters', 'metres')}"
        if self._chance(0.2 if self.style == "us" else 0.72):
            digits = self.flight_digits()
            if digits[0].isdigit() and self._chance(0.6):
                return self._any("FL", "FL", "FL ", "fl") + digits
            bare = "level " if digits.endswith(("5", "five")) else ""
            return self._any(*["flight level "] * 9, "level ", "level ", bare) + digits
        feet = self.random.choice([*range(2, 13), *range(2, 18)]) * 1000
        if self._chance(0.22):
            feet = self.random.randrange(800, 12_000, self.random.choice([100, 500]))
        thousands, rest = divmod(feet, 1000)
        said = self._counted(feet)
        if said.isdigit():
            said = f"{feet:,}" if self._chance(0.2) else said
        elif thousands > 9 and self._chance(0.5):
            twice = [f"~{word}" for word in spell(str(thousands), "en").spoken.split()] if self._chance(0.35) else []
            said = " ".join([*twice, count(thousands, "en").spoken, "thousand", count(rest, "en").spoken * bool(rest)])
        elif rest and 1 <= thousands < 10 and self._chance(0.15):
            said = f"{count(feet // 100, 'en').spoken} hundred"
        return said + (
            self._any(" feet", " feet", " feet", " ft") if self._chance(0.15 if self.style == "us" else 0.7) else ""
        )

    def _level_zh(self) -> str:
        if self._chance(0.04):
            return self._any("高度层", "飞行高度层", "FL").replace("飞行", "~飞行 ") + self.flight_digits()
        if self._chance(0.03):
            return self._counted(self.random.randrange(2, 16) * 1000) + "英尺"
        metres = self.random.choice([*METRIC_FEET, *list(METRIC_FEET)[:34]])
        if self._chance(0.04):
            metres = self.random.randrange(300, 12_000, 50 if self._chance(0.3) else 100)
        if self._chance(self.typed):
            short = metres > 900 and metres % 100 == 0 and self._chance(0.3)
            said = str(metres // 100) if short else f"{metres}{self._any('', '', '米', '米', 'm')}"
        elif self.style == "radio" and metres in METRIC_SPOKEN and self._chance(0.88):
            said = METRIC_SPOKEN[metres] + "米" * self._chance(0.05)
        else:
            said = count(metres, "zh").spoken
            said = self._any(said, said + "米", said + "百" * (said[-2:-1] == "千") + "米", self._spelled(str(metres)))
        datum = (
            self._any("修正海压", "修正海压", "修压") if metres <= 3000 else self._any("标准气压", "标准气压", "标压")
        )
        return datum * self._chance(0.22) + said

    def flight_digits(self) -> str:
        level = self.random.randrange(180 if self.style == "us" else 50, 420, 10) + 5 * self._chance(0.02)
        if level % 100 == 0 and self.language == "en" and self._chance(0.5):
            return self._counted(level)
        return self._spelled(str(level).zfill(3 if self._chance(0.2) else 2))

    def heading(self) -> str:
        degrees = self.random.randrange(10, 361, 10) - 5 * self._chance(0.15)
        if self._chance(0.04):
            degrees = self.random.randrange(1, 500)
        if self._chance(self.typed * 0.12):
            return str(degrees)
        return self._grouped(f"{degrees:03}", 0.05)

    def bearing(self) -> str:
        """A heading that nobody would take for an amount of turn."""
        return self._spelled(
            f"{self.random.choice([*range(10, 100, 10), *range(190, 270, 10), *range(280, 360, 10)]):03}"
        )

    def wind(self) -> str:
        return self._spelled(f"{self.random.randrange(10, 361, 10):03}")

    def degrees(self) -> str:
        turn = self.random.choice([5, 10, 10, 15, 20, 20, 25, 30, 30, 40, 45, 50, 60, 90, 90, 120, 180, 180])
        return self._counted(turn) if self._chance(0.8 if turn < 100 else 0.4) else self._spelled(str(turn))

    def knots(self) -> str:
        speed = self.random.choice([*range(130, 340, 10), *range(160, 260, 10)]) + 5 * self._chance(0.08)
        if self._chance(0.04):  # in spoken English, an odd last digit is nearly always a misheard zero
            speed = self.random.randrange(70, 350, 1 if self.language == "zh" or self.typed == 1 else 5)
        if self.language == "en" and speed > 100 and speed % 100 and self._chance(0.03):
            hundreds, rest = (count(part, "en").spoken for part in divmod(speed, 100))
            return f"{hundreds} hundred {'~and' * self._chance(0.5)} {rest}"
        return self._grouped(str(speed), 0.2)

    def kmh(self) -> str:
        return self._grouped(str(self.random.randrange(250, 900, 10)), 0.3)

    def mach(self) -> str:
        return self._spelled(self._any(".", ".", "0.", "0.", "") + str(self.random.randrange(62, 89)))

    def rate(self) -> str:
        rate = self.random.choice([500, 800, 1000, 1000, 1200, 1500, 1500, 1800, 2000, 2000, 2500, 3000, 3500, 4000])
        return self._counted(rate) if self._chance(0.9) else self._spelled(str(rate))

    def miles(self) -> str:
        miles = self.random.choice([*range(1, 11), *range(2, 9), 10, 12, 15, 20, 25, 30, self.random.randrange(11, 60)])
        return self._counted(miles) if self._chance(0.75) else self._spelled(str(miles))

    def clock(self) -> str:
        return self._counted(self.random.randrange(1, 13)).replace("二", "两", self._chance(0.5))

    def minute(self) -> str:
        return self._grouped(f"{self.random.randrange(60):02}", 0.5)

    def time(self) -> str:
        return self._spelled(
            f"{self.random.randrange(24):02}{self.random.randrange(60):02}"[self.random.choice([0, 0, 2]) :]
        )

    def model(self) -> str:
        return self._spelled(self._any("737", "738", "747", "777", "787", "319", "320", "321", "330", "350", "380"))

    def runway(self) -> str:
        number = self.random.randrange(1, 40 if self._chance(0.05) else 37)
        short = self._chance(0.9 if self.style == "us" else 0.12)
        said, side = self._grouped(str(number).zfill(1 if short else 2), 0.04), self._any(*"LLLRRRC", "", "", "", "")
        if said.isdigit() and self._chance(0.75):
            return said + self._any(side, side, side, side.lower())
        names = (
            {"L": "左", "R": "右", "C": "中"} if self.language == "zh" else {"L": "left", "R": "right", "C": "center"}
        )
        return f"{said} {names.get(side, '')}"

    def frequency(self) -> str:
        whole = self.random.randrange(118, 137) if self._chance(0.97) else self.random.randrange(100, 400)
        channel = self.random.randrange(0, 1000, self.random.choice([100, 50, 50, 25, 25, 5]))
        channel -= 5 * (channel % 25 == 20 and self._chance(0.8))  # such as .020, which is no channel
        fraction = f"{channel:03}" if self._chance(0.15) else f"{channel:03}".rstrip("0") or "0"
        if fraction == "0" and self._chance(0.4):
            return self._spelled(str(whole))
        if self.language == "zh" or self._chance(self.typed):
            return self._spelled(f"{whole}.{fraction}")
        first = self._grouped(str(whole)[self._chance(0.07) :], 0.08)
        return f"{first} {self._any('point', 'point', 'point', 'decimal', '')} {self._grouped(fraction, 0.08)}"

    def squawk(self) -> str:
        digits = "0123456789" if self._chance(0.06) else "01234567"
        if self.language == "en" and self._chance(0.06):
            return self._counted(self.random.choice([1000, 2000, 7000]))
        return self._grouped("".join(self.random.choices(digits, k=4)), 0.05 * (self.language == "en"))

    def hpa(self) -> str:
        if self._chance(0.04):
            return self._counted(1000)
        return self._spelled(str(self.random.randrange(975, 1040)))

    def inches(self) -> str:
        setting = self.random.randrange(2930, 3070)
        return self._spelled(f"{setting / 100:.2f}") if self._chance(0.15) else self._grouped(str(setting), 0.1)

    def letter(self) -> str:
        letter = self.random.choice(ascii_uppercase)
        return letter if self._chance(0.7 if self.language == "zh" else self.typed) else ALPHABET[letter]

    def taxiway(self) -> str:
        letter = self.letter()
        if not self._chance(0.45):
            return letter + self.random.choice(ascii_uppercase) * (len(letter) == 1 and self._chance(0.04))
        number = self._grouped(str(self.random.choice([*range(1, 10), *range(1, 15)])), 0.5)
        return letter + " " * (len(letter) > 1 or not number.isdigit()) + number

    def taxiways(self) -> str:
        between = (
            (" ", " ", " ~, ", " ~and ", " ~then ")
            if self.language == "en"
            else (" ", " ~、 ", " ~、 ", " ~, ", " ~转 ", " ~,然后 ", " ~再走 ", " ~接 ", " ~- ")
        )
        return self._any(*between).join(self.taxiway() for _ in range(self.random.choice([1, 1, 2, 2, 2, 3, 3, 4])))

    def stand(self) -> str:
        number = self._grouped(str(self.random.randrange(1, self.random.choice([30, 600]))), 0.3)
        return f"{self.letter()} {number}" if self._chance(0.2) else number

    def name(self) -> str:
        """A made-up word that can be pronounced."""
        if self.language == "zh":
            return "".join(self.random.choices(COMMON_CHARACTERS, k=self.random.choice([2, 2, 2, 3])))
        return self._pronounceable(self.random.randrange(4, 9)).capitalize()

    def _pronounceable(self, length: int) -> str:
        shape = self._any("cvcvcvccv", "vcvcvccvc", "cvccvcvcv", "ccvcvcvcc", "cvvcvccvc", "vccvcvcvc")
        return "".join(
            self.random.choice("aeiou" if kind == "v" else "bbcddfgghjkkllmmnnpprrssttvwxyz") for kind in shape[:length]
        )

    def junk(self) -> str:
        return self.name().lower() if self._chance(0.5) else self.random.choice(word_lists()["chatter"][self.language])

    def chatter(self) -> str:
        words = word_lists()["chatter"][self.language]
        return " ".join(
            self.junk() if self._chance(0.3) else self.random.choice(words) for _ in range(self.random.randint(2, 7))
        )

    def city(self) -> str:
        return self.name() if self._chance(0.2) else str(self.random.choice(word_lists()["cities"][self.language]))

    def fix(self) -> str:
        draw = self.random.random()
        beacon = "".join(self.random.choices(ascii_uppercase, k=3))
        if draw < 0.1:
            return beacon
        if draw < 0.19:
            number = f"{self.random.randrange(1000):03}"
            coded = self._any(beacon, beacon, beacon, beacon[:2] + number, f"D{number}{beacon[0]}", beacon + number[:2])
            return self._spelled(coded, letters=self._chance(0.4))
        if draw < 0.45 and (self.language == "zh" or self.style == "us"):
            # A place name, or what a recogniser makes of a name.
            return (
                self.city()
                if self.language == "zh" or self._chance(0.2)
                else " ".join(self.junk() for _ in range(self.random.choice([1, 1, 2])))
            )
        name = self._pronounceable(5)
        return self._any(name, name.upper(), name.upper())

    def procedure(self) -> str:
        number, letter = self.random.randrange(1, 10), self.letter() * (self.style != "us")
        if self.language == "zh" or self._chance(self.typed):
            fix, gap = self.fix(), self._any(" ", " ", "-", "")
            return f"{fix}{gap}{self._spelled(self._any('', '0', '1') + str(number))}{' ' * (len(letter) > 1)}{letter}"
        return f"{self.fix()} {self._spelled(str(number))} {letter}"

    def airline(self) -> str:
        return self.random.choice(self._names(self.random.choice(_airlines(self.language))))

    def _names(self, airline: Airline) -> list[str]:
        return [name for name in airline.names if name.isascii() == (self.language == "en")]

    def flight(self) -> tuple[str, str]:
        """A callsign in its ICAO form, and as it is said."""
        airline = self.random.choice(_airlines(self.language))
        number = str(
            self.random.randrange(
                10 ** self.random.choice([3, 3, 3, 2] if self.language == "zh" else [0, 1, 2, 2, 3, 3]), 10_000
            )
        )
        if self.language == "en":
            number = number[: self.random.choice([2, 3, 3, 4, 4])]
            if self.style == "icao" and self._chance(0.35):
                number = number[:2] + "".join(self.random.choices(ascii_uppercase, k=self.random.choice([1, 2])))
        said = self._grouped(number, 0.8 * (self.style == "us"))
        if self.language == "en" and self._chance(0.015):
            number = str(self.random.randrange(1, 10) * self.random.choice([100, 1000]))
            said = self._counted(int(number))
        if said == number and self._chance(0.4):
            return airline.icao + number, self._any(airline.icao, airline.iata or airline.icao) + number
        return airline.icao + number, f"{self._any(self._names(airline)[0], *self._names(airline)[:2])} {said}"

    def any_flight(self) -> tuple[str, str]:
        """Now and then a registration, or a flight number with no airline."""
        draw, (callsign, said) = self.random.random(), self.flight()
        if draw < 0.03 and len(callsign) > 5:
            return callsign, self._spelled(callsign[3:])
        if draw > 0.09:
            return callsign, said.replace(" ", "的 ", self.language == "zh" and self._chance(0.03))
        letters = "".join(self.random.choices(ascii_uppercase, k=5))
        number = str(self.random.randrange(1000, 10_000))
        if self.language == "zh":
            callsign = "B" + self._any(number, number, number[:3] + letters[0], number[:2] + letters[:2])
            return callsign, self._spelled(callsign)
        callsign = self._any(letters, "N" + number, "N" + number[:3] + letters[:2], "N" + number + letters[0])
        if self._chance(0.35):
            make = self._any(
                "Cessna", "Cherokee", "Skyhawk", "Citation", "King Air", "Cirrus", "Piper", "Bonanza", "helicopter"
            )
            first, last = (make, callsign[-3:]) if callsign[0] == "N" else (self._spelled(callsign[0]), callsign[-2:])
            return callsign, f"{first} {self._spelled(last)}"
        return callsign, self._spelled(callsign)

    def airway(self) -> str:
        letter, number = self.letter(), self._spelled(str(self.random.randrange(1, self.random.choice([100, 999]))))
        return letter + " " * (len(letter) > 1 or not number.isdigit()) + number

    def variant(self) -> str:
        letter = self._any(*"ZZZYYYXW")
        return letter if self.language == "zh" or self._chance(self.typed) else ALPHABET[letter]

    def compass(self) -> str:
        if self.language == "zh":
            return self._any(*"东南西北东南西北", "东南", "东北", "西南", "西北")
        corner = self._any("north", "south") + self._any("", " ", "-") + self._any("east", "west")
        return self._any("north", "south", "east", "west", corner, corner)

    def few(self) -> str:
        return self._counted(self.random.choice([1, 1, 1, 2, 2, 3])).replace("二", "两")

    def leg(self) -> str:
        return self._spelled("1.5") if self._chance(0.2) else self.few()

    def seconds(self) -> str:
        return self._counted(self.random.choice([30, 45, 60, 90]))

    def amount(self) -> str:
        return self._counted(self.random.choice([10, 10, 20, 20, 30, 40, 50, 15]))

    def qfe(self) -> str:
        return self._spelled(str(self.random.randrange(self.random.choice([780, 950, 980]), 1035)))

    def height(self) -> str:
        if self.language == "zh":
            return self._counted(self.random.choice([300, 300, 450, 500, 600, 900, 1200])) + self._any("", "米")
        return self._counted(self.random.randrange(500, 4100, self.random.choice([100, 500]))) + self._any(
            "", " feet", " feet"
        )

    def gibberish(self) -> str:
        rows = self._any("qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz")
        return "".join(self.random.choices(rows, k=self.random.randint(3, 9)))

    def callsign(self) -> str:
        return self.flight()[1]
