"""An airport's SIDs, STARs, airways and holds."""

import re
from typing import Any

from bridge.aviation import slips
from bridge.aviation.chart import MAX_PROCEDURES, Chart
from bridge.aviation.procedures import Hold, Leg
from bridge.openscope.places import Fixes
from bridge.openscope.source import Source, as_list, as_map, as_text, ident, level_ft, number, runway_ident

_RESTRICTION = re.compile(r"(A|S|FL)\s*(\d{1,6}(?:\.\d+)?)\s*([-+]?)")
_HOLD_PART = re.compile(
    r"(?P<radial>\d{1,3})|(?P<turns>left|right)|(?P<minutes>[\d.]+)min|(?P<leg_nm>[\d.]+)nm|s(?P<max_kt>\d+)-?"
)


class Published:
    def __init__(self, source: Source, fixes: Fixes, runways: dict[str, dict[str, Any]], icao: str) -> None:
        self._source, self._fixes, self._runways, self._icao = source, fixes, runways, icao
        self._ground = Chart.model_validate({"runways": runways, "fixes": fixes.places})

    def procedures(self, key: str) -> dict[str, dict[str, Any]]:
        """Those of `sids` or of `stars`."""
        found: dict[str, dict[str, Any]] = {}
        for written, given in self._source.first(list(self._source.part(key, dict).items()), MAX_PROCEDURES, key):
            title = f"the {key[:-1].upper()} {written}"
            with self._source.or_leave_out(title):
                if not (name := ident(written)) or name in found:
                    raise ValueError("it needs a name of its own, in Latin letters and digits")
                found[name] = self._procedure(given if isinstance(given, dict) else {"body": given}, key, title)
        return found

    def _procedure(self, given: dict[str, Any], key: str, title: str) -> dict[str, Any]:
        ends = as_map(given.get("exitPoints" if key == "sids" else "entryPoints") or given.get("transitions"))
        parts = {
            "transitions": {ident(name): self._legs(legs, title) for name, legs in list(ends.items())[:100]},
            "runways": {},
        }
        parts["transitions"].pop("", None)
        for written, legs in as_map(given.get("rwy")).items():
            runway = runway_ident(written, self._icao)
            # A key may stand for both of a pair of parallels, or for every runway.
            meant = [name for name in self._runways if runway in (name.rstrip("LCR"), "", "ALL")]
            meant = [runway] if runway in self._runways else meant
            parts["runways"] |= dict.fromkeys(meant, self._legs(legs, title))
            if not meant:
                self._source.note(f"runway {written} is left out of {title}: the airport has no such runway")
        route = self._legs(given.get("body"), title)
        if not (route or any(legs for part in parts.values() for legs in part.values())):
            # One that is all vectors names only the fixes that it begins or ends at.
            parts["transitions"] = {name: fix for name in parts["transitions"] if (fix := self._fixes.find(name))}
            if not parts["transitions"]:
                raise ValueError("it has no legs")
        if as_map(given.get("rwy")) and self._runways and not parts["runways"]:
            raise ValueError("none of its runways is the airport's")
        first, last = ("runways", "transitions") if key == "sids" else ("transitions", "runways")
        level = number(given.get("altitude"), 10, 60_000) if key == "sids" else None
        first_level_ft = level and level_ft(level)
        if cause := slips.underground(first_level_ft, self._ground):
            self._source.note(f"the first level of {title} is left out: {cause}")
        procedure = {
            "spoken": as_text(given.get("name")),
            "level_ft": None if cause else first_level_ft,
            first: parts[first],
            "route": route,
            last: parts[last],
        }
        return {name: value for name, value in procedure.items() if value}

    def _legs(self, points: object, title: str) -> str:
        legs = []
        for point in self._source.first(as_list(points), 200, f"points of {title}"):
            written, *limits = map(str, as_list(point) or [""])
            with self._source.or_leave_out(f"the point {written} of {title}"):
                leg = self._leg(written.strip())
                with self._source.or_leave_out(f"the restriction {' '.join(limits)} at {written} in {title}"):
                    limited = Leg.model_validate(leg.model_dump() | _restrictions("|".join(limits)))
                    if cause := slips.low_leg(limited, self._ground):
                        self._source.note(f"a level of {title} is left out: {cause}")
                    leg = limited.model_copy(update={"above_ft": None, "below_ft": None}) if cause else limited
                legs.append(str(leg))
        return ", ".join(legs)

    def _leg(self, written: str) -> Leg:
        name = written.lstrip("^@#")
        marks = written.removesuffix(name)
        if "#" in marks:
            return Leg.model_validate({"heading_deg": name})
        if not (fix := self._fixes.find(name.rstrip("*"))):
            raise ValueError("it is not among the fixes")
        return Leg(fix=fix, over="^" in marks, hold="@" in marks)

    def airways(self) -> dict[str, str]:
        found = {}
        for name, given in self._source.first(
            list(self._source.part("airways", dict).items()), MAX_PROCEDURES, "airways"
        ):
            fixes = [(str(written), self._fixes.find(str(written))) for written in as_list(given)[:500]]
            if unknown := [written for written, fix in fixes if not fix]:
                self._source.note(f"{', '.join(unknown)} is left out of the airway {name}: it is not among the fixes")
            if ident(name) and len(fixes) - len(unknown) > 1:
                found[ident(name)] = " ".join(fix for _, fix in fixes if fix)
            else:
                self._source.note(f"the airway {name} is left out: it needs a name and two fixes")
        return found

    def holds(self) -> dict[str, dict[str, Any]]:
        found = {}
        for name, given in self._source.part("holds", dict).items():
            with self._source.or_leave_out(f"the hold at {name}"):
                if not (fix := self._fixes.find(name)):
                    raise ValueError("it is not among the fixes")
                found[fix] = self._hold(name, str(given)).model_dump(exclude_none=True)
        return found

    def _hold(self, name: str, written: str) -> Hold:
        """From the likes of "360|right|4nm|S230-", in any order. The number is the radial that the hold lies on."""
        fields: dict[str, object] = {}
        parts = [(part, _HOLD_PART.fullmatch(part)) for part in written.lower().replace(" ", "").split("|")]
        for _, found in parts:
            fields |= {key: value for key, value in found.groupdict().items() if value} if found else {}
        if not fields:
            raise ValueError(f"{written!r} is not understood")
        if unknown := [part for part, found in parts if part and not found]:
            self._source.note(f"{', '.join(unknown)} is left out of the hold at {name}: it is not understood")
        if radial := fields.pop("radial", None):
            fields["inbound_deg"] = (int(str(radial)) + 180) % 360
        return Hold.model_validate(fields)


def _restrictions(written: str) -> dict[str, float]:
    """From the likes of "A70+|A100-|S250"."""
    limits: dict[str, float] = {}
    if _RESTRICTION.sub("", written.upper()).strip("|, "):
        raise ValueError("it is not understood")
    for kind, digits, sign in _RESTRICTION.findall(written.upper()):
        least, most = ("min_kt", "max_kt") if kind == "S" else ("above_ft", "below_ft")
        value = round(float(digits) if kind == "S" else level_ft(float(digits)))
        limits |= dict.fromkeys({"+": [least], "-": [most], "": [least, most]}[sign], value)
    return limits
