"""What aircraft types can do, and how they are usually flown. Round figures for training, not for flight."""

import math
from typing import Literal, NamedTuple

from bridge.aviation.commands import Command
from bridge.aviation.units import NM_PER_KM

BANK_DEG = 25
ACCELERATION_KT_S = 1.0
EXPEDITE = 1.5  # times the usual rate
_SOUND_KT = 661.48  # at sea level


class Performance(NamedTuple):
    ceiling_ft: int
    approach_kt: int  # also the slowest it flies
    max_kt: int
    max_mach: float
    climb_fpm: int  # usual, at low level
    descent_fpm: int

    def usual_rate_fpm(self, altitude_ft: float, level_ft: float) -> float:
        """The mean rate between two levels. Climb halves towards the ceiling."""
        if level_ft < altitude_ft:
            return self.descent_fpm
        return self.climb_fpm * (1 - 0.5 * min(1, (altitude_ft + level_ft) / 2 / self.ceiling_ft))

    @property
    def max_rate_fpm(self) -> int:
        return 10_000 if self is UNLISTED else 2 * self.climb_fpm

    @property
    def final_kt(self) -> int:
        return 140 if self is UNLISTED else self.approach_kt

    def unassigned_kt(self, cruise_kt: float, altitude_ft: float) -> float:
        """The speed flown when none is assigned: 250 kt at most below 10,000 ft, and short of the Mach limit."""
        return min(cruise_kt, 250 if altitude_ft < 9900 else indicated_kt(self.max_mach - 0.02, altitude_ft))

    def speeds_kt(self, altitude_ft: float) -> tuple[float, float]:
        """The lowest and highest indicated speed. Flaps are not used above 20,000 ft."""
        slowest = self.approach_kt * (1.35 if altitude_ft > 20_000 else 1)
        return slowest, min(self.max_kt, indicated_kt(self.max_mach, altitude_ft))


_FAMILIES = {
    "A318 A319 A320 A19N A20N C919": Performance(39_800, 135, 350, 0.82, 2500, 2000),
    "A321 A21N": Performance(39_800, 140, 350, 0.82, 2300, 2000),
    "A306 A310 A332 A333 A338 A339 A342 A343 A345 A346": Performance(41_100, 140, 330, 0.86, 2200, 2000),
    "A359 A35K A388": Performance(43_100, 140, 340, 0.89, 2200, 2000),
    "B733 B734 B735": Performance(37_000, 135, 340, 0.82, 2500, 2000),
    "B736 B737 B738 B739 B37M B38M B39M B3XM": Performance(41_000, 140, 340, 0.82, 2500, 2000),
    "B752 B753 B762 B763 B764": Performance(42_000, 140, 350, 0.86, 2500, 2000),
    "B742 B744": Performance(45_000, 150, 365, 0.9, 2000, 2000),
    "B748 MD11": Performance(43_100, 150, 365, 0.9, 2000, 2000),
    "B772 B773 B77L B77W": Performance(43_100, 145, 330, 0.89, 2300, 2000),
    "B788 B789 B78X": Performance(43_100, 145, 350, 0.9, 2400, 2000),
    "BCS1 BCS3 E170 E75L E75S E190 E195 E290 E295 SU95": Performance(41_000, 130, 320, 0.82, 2500, 2000),
    "CRJ2 CRJ7 CRJ9 CRJX": Performance(41_000, 140, 335, 0.85, 2300, 2000),
    "AJ27 C909": Performance(39_000, 140, 330, 0.82, 2300, 2000),
    "E135 E145": Performance(37_000, 130, 320, 0.78, 2300, 2000),
    "GLF5 GLF6 GL5T GLEX FA7X LJ45": Performance(51_000, 125, 340, 0.88, 3000, 2500),
    "C25A C25B C525 C550 C56X E55P PC24": Performance(43_000, 110, 280, 0.74, 2500, 2000),
    "AT43 AT45 AT72 AT75 AT76 MA60": Performance(25_000, 110, 250, 0.55, 1400, 1500),
    "DH8D": Performance(27_000, 120, 285, 0.58, 1800, 1500),
    "B350 BE20": Performance(35_000, 95, 250, 0.55, 1800, 1500),
    "PC12 TBM9": Performance(31_000, 95, 250, 0.55, 1800, 1500),
    "C208": Performance(25_000, 75, 175, 0.45, 900, 800),
    "DA42 SR20 SR22": Performance(17_500, 75, 185, 0.4, 1000, 700),
    "C152 C172 DA40 P28A": Performance(14_000, 60, 140, 0.3, 700, 600),
}
TYPES = {designator: family for designators, family in _FAMILIES.items() for designator in designators.split()}
UNKNOWN_TYPE = "ZZZZ"  # as in a flight plan
# An unlisted type refuses only what no civil aircraft does.
UNLISTED = Performance(60_000, 40, 600, 1.0, 2500, 2000)


def performance_of(designator: str | None) -> Performance:
    return TYPES.get((designator or "").upper(), UNLISTED)


class Size(NamedTuple):
    wake: Literal["light", "medium", "heavy", "super"]
    seats: int


_SIZES = {
    "A388": Size("super", 520),
    "B742 B744 B748 B773 B77W A346 A35K": Size("heavy", 370),
    "A306 A310 A332 A333 A338 A339 A342 A343 A345 A359 B772 B77L B789 B78X MD11": Size("heavy", 290),
    "B762 B763 B764 B788": Size("heavy", 230),
    "A321 A21N B739 B39M B3XM B752 B753": Size("medium", 200),
    "A318 A319 A19N B733 B735 B736 B737 BCS1 BCS3": Size("medium", 125),
    "E170 E75L E75S CRJ7 AT72 AT75 AT76 DH8D": Size("medium", 72),
    "E190 E195 E290 E295 SU95 CRJ9 CRJX AJ27 C909": Size("medium", 90),
    "CRJ2 E135 E145 AT43 AT45 MA60": Size("medium", 42),
    "GLF5 GLF6 GL5T GLEX FA7X LJ45 C56X E55P PC24": Size("medium", 10),
    "C25A C25B C525 C550 B350 BE20 PC12 C208": Size("light", 8),
    "TBM9 DA42 SR20 SR22 C172 DA40 P28A": Size("light", 4),
    "C152": Size("light", 2),
}
_SIZE_OF = {designator: size for designators, size in _SIZES.items() for designator in designators.split()}


def size_of(designator: str | None) -> Size:
    """A type that is not listed is taken for a narrow-body airliner."""
    return _SIZE_OF.get((designator or "").upper(), Size("medium", 170))


def _pressure_ratio(altitude_ft: float) -> float:
    """In the standard atmosphere."""
    feet = min(max(altitude_ft, -2000), 100_000)
    return math.pow(1 - 6.87559e-6 * min(feet, 36_089), 5.25588) * math.exp(min(0, 36_089 - feet) / 20_806)


def _impact(mach: float) -> float:
    return math.pow(1 + 0.2 * mach * mach, 3.5) - 1


def _mach(impact: float) -> float:
    return math.sqrt(5 * (math.pow(impact + 1, 2 / 7) - 1))


def sound_kt(altitude_ft: float) -> float:
    return _SOUND_KT * math.sqrt(1 - 6.87559e-6 * min(altitude_ft, 36_089))


def indicated_kt(mach: float, altitude_ft: float) -> float:
    return _SOUND_KT * _mach(_impact(mach) * _pressure_ratio(altitude_ft))


def mach_of(indicated: float, altitude_ft: float) -> float:
    return _mach(_impact(indicated / _SOUND_KT) / _pressure_ratio(altitude_ft))


def true_kt(indicated: float, altitude_ft: float) -> float:
    return sound_kt(altitude_ft) * mach_of(indicated, altitude_ft)


def cleared_kt(speed: Command, altitude_ft: float) -> float:
    """A speed command, in whatever unit, as indicated knots."""
    if speed.unit == "mach":
        return indicated_kt(speed.number, altitude_ft)
    return speed.number * (NM_PER_KM if speed.unit == "kmh" else 1)


def ordered_fpm(rate: Command | None, usual_fpm: float) -> float:
    """The vertical rate flown under a clearance about it."""
    if rate and rate.action == "vertical_rate":
        return rate.number
    return usual_fpm * (EXPEDITE if rate and rate.action == "expedite" else 1)


def bounded(command: Command, ordered: float, free: float) -> float:
    """What is flown of an order that may have "or more" or "or less", where `free` would be flown without it."""
    return {"at_least": max(ordered, free), "at_most": min(ordered, free), None: ordered}[command.bound]


def turn_rate_deg_s(speed_kt: float) -> float:
    return 1091 * math.tan(math.radians(BANK_DEG)) / max(speed_kt, 50)


def turn_radius_nm(speed_kt: float) -> float:
    return speed_kt / 3600 / math.radians(turn_rate_deg_s(speed_kt))
