"""An airport's airlines. openScope keeps their fleets in files of their own, so the types here are only likely ones."""

import re

from bridge.aviation.performance import TYPES
from bridge.openscope.source import Source, as_list, number

USUAL = dict.fromkeys(("BAW", "DLH", "AFR", "UAL", "DAL"), 1.0)
_BY_FLEET = {"fastga": "C56X", "ga": "C172", "cargo": "B77L", "freight": "B77L", "a350": "A359", "a380": "A388"}
_BY_FLEET |= dict.fromkeys(("cityline", "cityhopper", "embraer", "regional", "express"), "E190") | {"airbus": "A320"}
_LONG_HAUL = ("B77W", "B789", "A333", "A359")
_BY_AIRLINE = {
    "B77W": "UAE QTR ETD SIA CPA EVA",
    "B789": "VIR",
    "A333": "HAL XAX",
    "B77L": "FDX CKK GEC",
    "B744": "GTI NCA CLX CKS YZR",
    "B763": "UPS ABX",
    "B738": "RYR SWA EXS TOM TVS NAX NOZ TRA GLO ASA WJA",
    "A320": "EZY WZZ VLG JBU NKS FFT CQH APJ EWG GWI",
    "E75L": "SKW RPA ENY CPZ",
    "CRJ9": "EDV JIA ASH CLH",
    "DH8D": "QXE BEE JZA",
    "C208": "CFS",
}
_TYPE_OF = {airline: designator for designator, airlines in _BY_AIRLINE.items() for airline in airlines.split()}


def _designator(code: str, fleet: str) -> str | None:
    if fleet.upper() in TYPES:
        return fleet.upper()
    if "long" in fleet or "heavy" in fleet:
        return _LONG_HAUL[sum(map(ord, code)) % len(_LONG_HAUL)]
    named = next((designator for start, designator in _BY_FLEET.items() if fleet.startswith(start)), None)
    return named or ("C172" if "light" in fleet else "BE20" if len(code) < 3 else _TYPE_OF.get(code))


def airlines(source: Source, given: object) -> dict[str, float]:
    """Shares by "BAW" or "BAW/A388", from pairs such as ["baw/long", 3]."""
    shares: dict[str, float] = {}
    for pair in list(map(list, given.items()) if isinstance(given, dict) else as_list(given))[:500]:
        written, weight, *_ = [*(as_list(pair) or [""]), 1]
        code, _, fleet = str(written).strip().lower().partition("/")
        share = number(weight, 0, 1e6)
        if not re.fullmatch("[a-z]{1,3}", code) or share is None:
            source.note(f"the airline {written} is left out: it needs an ICAO code and a weight")
        elif share:
            name = "/".join(filter(None, (code.upper(), _designator(code.upper(), fleet))))
            shares[name] = shares.get(name, 0) + share
    return shares
