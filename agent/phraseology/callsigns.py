"""Airlines by their codes and names, and a callsign as the pilot writes and says it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agent.phraseology.numbers import count, spell
from agent.phraseology.tokens import Form, Token, language_of, normalise, tokenize
from agent.phraseology.words import Language, Words
from bridge.errors import PilotseatError
from bridge.files.tables import Table, find_tables
from bridge.files.text import check_name
from bridge.traffic import Aircraft

MAX_AIRLINES = 20_000
_COLUMNS = {
    "icao": ("三字码", "三字代码", "ICAO代码", "ICAO三字码"),
    "iata": ("二字码", "二字代码", "两字码", "IATA代码", "IATA二字码"),
    "telephony": ("英文呼号", "无线电呼号", "英文", "英文名", "英文名称"),
    "chinese": ("中文呼号", "中文", "中文名", "中文名称", "中文简称"),
    "other_names": ("别名", "其他名称", "其他呼号"),
}


class Airline(NamedTuple):
    icao: str
    iata: str = ""
    telephony: str = ""
    chinese: str = ""
    other_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [name for name in (self.telephony, self.chinese, *self.other_names) if name]

    def amending(self, old: "Airline") -> "Airline":
        """What it leaves empty stays as it was, and the old names are still understood."""
        code, telephony, chinese = (new or kept for new, kept in zip(self[1:4], old[1:4], strict=True))
        return Airline(self.icao, code, telephony, chinese, (*self.other_names, *old.names))


class Callsign(NamedTuple):
    """A callsign taken apart, with every name that a controller may use for it."""

    name: str  # the radio name; empty for a registration that is spelled out
    chinese: str
    flight: str  # what follows the name: the flight number or the registration
    names: tuple[str, ...]
    codes: tuple[str, ...]
    wake: str  # "heavy", "super" or nothing
    registration: bool


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", normalise(name).lower())


def _read(table: Table) -> Iterator[Airline]:
    if "icao" not in table.columns or not {"telephony", "chinese"} & set(table.columns):
        raise PilotseatError(f"{table.source}: an airline table needs the column icao, and telephony or chinese")
    for count_so_far, (line, row) in enumerate(table.rows()):
        icao, iata, telephony, chinese, others = (" ".join(row.get(column, "").split()) for column in _COLUMNS)
        where = f"{table.source}, line {line}"
        if not re.fullmatch("[A-Za-z]{3}", icao):
            raise PilotseatError(f"{where}: the ICAO code {icao!r} is not three letters")
        if re.search(r"\d", telephony + chinese):
            raise PilotseatError(f"{where}: write the digits in a radio name as words")
        if count_so_far == MAX_AIRLINES:
            raise PilotseatError(f"{table.source}: more than {MAX_AIRLINES} airlines")
        (telephony, *more), (chinese, *more_chinese) = _names(telephony) or [""], _names(chinese) or [""]
        airline = Airline(icao.upper(), iata.upper(), telephony, chinese, (*more, *more_chinese, *_names(others)))
        for name in airline.names:
            check_name(name, where)
        yield airline


def _names(cell: str) -> list[str]:
    return [name.strip() for name in re.split("[/／、,，;；|]", cell) if name.strip()]


def _name_in(telephony: str, said: Sequence[Token]) -> str:
    """What stands before its flight number, unless that is only the start of a spelled registration."""
    first_digit = next((at for at, token in enumerate(said) if at and token.is_digit), None)
    if first_digit is None:
        return ""
    name = normalise(telephony)[: said[first_digit].start].strip()
    spelled = all(token.exact for token in said[:first_digit] if token.form == Form.WORD and token.word)
    initialism = name.isalpha() and name.isupper()
    return "" if (spelled or re.search(r"\d", name)) and not initialism else name


class Airlines:
    """The built-in table, with the rows of `extra` added, or amending those with the same ICAO code."""

    def __init__(self, extra: Path | None = None) -> None:
        files = [Path(__file__).with_name("airlines.csv"), *([extra] if extra else [])]
        tables = [table for file in files for table in find_tables(file, _COLUMNS, _COLUMNS)]
        self.by_icao: dict[str, Airline] = {}
        for airline in (airline for table in tables for airline in _read(table)):
            # Put last, so that it wins a name that another has too.
            self.by_icao[airline.icao] = airline.amending(self.by_icao.pop(airline.icao, Airline(airline.icao)))
        airlines = self.by_icao.values()
        self.by_code = {airline.iata: airline for airline in airlines if airline.iata} | self.by_icao
        self.by_name = {name_key(name): airline for airline in airlines for name in airline.names}
        self.names = {  # by whether they are in Latin letters
            latin: tuple(name for name in self.by_name if name.isascii() == latin) for latin in (False, True)
        }
        self.callsign = lru_cache(maxsize=65_536)(self._callsign)  # a garbled one is matched with all of the traffic

    def _callsign(self, callsign: str, telephony: str | None) -> Callsign:
        code = re.sub("[^A-Z0-9]", "", normalise(callsign).upper())
        said = tokenize(telephony or "")
        wake = said[-1].key if said and said[-1].key in ("heavy", "super") else ""
        given = _name_in(telephony or "", said)
        flight = re.fullmatch(r"([A-Z]{3,4}|[A-Z0-9]{2}(?<!\d\d))(\d\w*)", code)
        of_an_airline = len(code) == 6 and code[:2] in self.by_code and given  # as B6 is, however like a registration
        if not flight or (re.fullmatch(r"[NB]\d\w*", code) and not of_an_airline):
            return Callsign("", "", code, (given,) if given else (), (), wake, registration=True)
        airline = self.by_code.get(flight[1], Airline(flight[1]))
        in_chinese = language_of(given) == "zh"
        name = ("" if in_chinese else given) or airline.telephony or flight[1]
        chinese = given if in_chinese else airline.chinese or name
        names = tuple(dict.fromkeys([name, chinese, *airline.names]))
        return Callsign(name, chinese, flight[2], names, (airline.icao, airline.iata), wake, registration=False)

    def words(self, aircraft: Aircraft, language: Language, said_wake: str = "") -> Words:
        """`said_wake` is the wake category, if the controller used one."""
        callsign = self.callsign(aircraft.callsign, aircraft.telephony)
        flight = spell(callsign.flight, language)
        wake = callsign.wake or {"重型": "heavy"}.get(said_wake, said_wake)
        if language == "zh":
            name = callsign.chinese
            said = spell(name, "en").spoken + " " if name.isupper() and name.isascii() else name
            wake = "重型" if wake else ""
            return Words(name + flight.text + wake, (said + flight.spoken + wake).strip())
        if not callsign.registration and (re.search(r"\d\d", aircraft.telephony or "") or flight.text[1:] == "000"):
            flight = Words(flight.text, in_groups(flight.text))
        said = spell(callsign.name, "en").spoken if re.search(r"\d", callsign.name) else callsign.name
        return Words(f"{callsign.name} {flight.text} {wake}".strip(), f"{said} {flight.spoken} {wake}".strip())


def in_groups(flight: str) -> str:
    """A flight number the American way: "thirty seven twenty nine", "five thousand", "six zero eight"."""
    digits, letters = re.findall(r"(\d*)(.*)", flight)[0]
    if re.fullmatch("[1-9]0?00", digits):
        groups = [count(int(digits), "en").spoken]
    else:
        pairs = [pair for pair in (digits[:-2], digits[-2:]) if pair]
        groups = [
            (spell(pair, "en") if pair[0] == "0" or len(pair) > 2 else count(int(pair), "en")).spoken for pair in pairs
        ]
        if len(pairs) == 2 and pairs[1] == "00":
            groups[1] = "hundred"
    return " ".join([*groups, spell(letters, "en").spoken]).strip()
