"""One aircraft's crew: its flight, with all that it can see from where it is."""

import random
from dataclasses import dataclass
from zlib import crc32

from agent.phraseology.words import Language, Words
from agent.pilot import wording
from agent.pilot.memory import DIALOGUE_S, Flight, LastTransmission, Memory
from agent.pilot.setup import Setup
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.geometry import Position
from bridge.aviation.levels import Terms
from bridge.aviation.separation import LEVEL_FPM, is_on_ground
from bridge.traffic import Aircraft

NO_CHART = Chart()
FASTEST_ROLL_KT = 200


@dataclass(frozen=True)
class Crew:
    flight: Flight
    memory: Memory
    setup: Setup
    language: Language

    @property
    def aircraft(self) -> Aircraft:
        return self.flight.aircraft

    @property
    def callsign(self) -> str:
        return self.aircraft.callsign

    @property
    def chart(self) -> Chart:
        return self.setup.chart or NO_CHART

    @property
    def position(self) -> Position | None:
        lat, lon = self.aircraft.lat, self.aircraft.lon
        return None if lat is None or lon is None else (lat, lon)

    @property
    def ground_ft(self) -> float | None:
        return min((runway.elevation_ft for runway in self.chart.runways.values()), default=None)

    @property
    def minimum_ft(self) -> float | None:
        """The chart's minimum altitude where it is."""
        return self.chart.minimum_ft(self.position) if self.position else None

    @property
    def on_ground(self) -> bool:
        """For sure, like `airborne`. With too little reported, it is neither."""
        return is_on_ground(self.aircraft)

    @property
    def airborne(self) -> bool:
        aircraft, ground_ft = self.aircraft, self.ground_ft
        if aircraft.on_ground is not None or self.on_ground:
            return not self.on_ground
        high = ground_ft is not None and (aircraft.altitude_ft or 0) > ground_ft + 1000
        return high or self.rate_fpm != 0 or (aircraft.groundspeed_kt or 0) > FASTEST_ROLL_KT

    @property
    def rate_fpm(self) -> float:
        """0 when level."""
        rate_fpm = self.aircraft.vertical_rate_fpm or 0
        return rate_fpm if abs(rate_fpm) > LEVEL_FPM else 0

    @property
    def cleared_level(self) -> Command | None:
        level = self.flight.in_force("level")
        return level if level and level.feet is not None else None

    @property
    def terms(self) -> Terms:
        """Those of the aircraft's last level. Chinese airspace is metric in English too."""
        if level := self.cleared_level:
            return Terms.of(level)
        return Terms.local(self.chart.transition_level_ft, metric="zh" in (self.language, self.chart.language))

    @property
    def exchange(self) -> LastTransmission | None:
        """Its last transmission, while a dialogue may still carry on from it."""
        exchange = self.flight.exchange
        return exchange if exchange and self.memory.since(exchange.time) <= DIALOGUE_S else None

    def latest(self, channel: str) -> Command | None:
        """What it was told last, in its own clearance or a broadcast."""
        heard = filter(None, (self.flight.cleared.get(channel), self.memory.broadcast.get(channel)))
        last = max(heard, key=lambda clearance: clearance.time or 0, default=None)
        return last.command if last else None

    def dice(self, *occasion: object) -> random.Random:
        return self.setup.settings.chance(*occasion, self.callsign)

    def says(self, key: str, *fillings: Words) -> Words:
        """The words for this key, or those that its situation has in their place."""
        situations = (*reversed(self.flight.emergencies), self.flight.situation)
        key = next((own for each in situations if (own := f"{each}.{key}") in wording.WORDINGS), key)
        variant = crc32(f"{self.setup.settings.seed} {self.callsign}".encode())
        return wording.phrase(key, self.language, *fillings, variant=variant)

    def figure(self, value: float, width: int = 1) -> Words:
        return wording.figure(value, self.language, width)

    def altitude(self, altitude_ft: float, terms: Terms | None = None) -> Words:
        return wording.altitude(altitude_ft, self.language, terms or self.terms)
