"""What a crew knows of its flight. What the simulator does not give is made up, and stays the same."""

import math
from typing import NamedTuple

from agent.phraseology.numbers import speak, spell
from agent.phraseology.words import Words
from agent.pilot.crew import Crew
from bridge.aviation.geometry import Position, distance_nm
from bridge.aviation.performance import UNLISTED, performance_of, size_of

RESERVE_MIN = 30
ALTERNATE_MIN = 20
# A reported endurance up to twice the story's agrees with it.
_SHORT_OF_FUEL_MIN = {"low_fuel": 28, "fuel": 50}
_HOME = {"zh": "Beijing", "en": "London"}  # of a flight with no position and no chart


class Airport(NamedTuple):
    english: str
    chinese: str
    position: Position


_AIRPORTS = """
Beijing 北京 40.1 116.6; Tianjin 天津 39.1 117.3; Shijiazhuang 石家庄 38.3 114.7; Jinan 济南 36.9 117.2;
Shenyang 沈阳 41.6 123.5; Shanghai 上海 31.1 121.8; Hangzhou 杭州 30.2 120.4; Nanjing 南京 31.7 118.9;
Wuhan 武汉 30.8 114.2; Guangzhou 广州 23.4 113.3; Shenzhen 深圳 22.6 113.8; Chengdu 成都 30.6 103.9;
Chongqing 重庆 29.7 106.6; Kunming 昆明 25.1 102.9; Xi'an 西安 34.4 108.8; Tokyo 东京 35.6 139.8; Osaka 大阪 34.4 135.2;
Singapore 新加坡 1.4 104.0; Kuala_Lumpur 吉隆坡 2.7 101.7; Dubai 迪拜 25.3 55.4; Doha 多哈 25.3 51.6;
Sydney 悉尼 -33.9 151.2; Melbourne 墨尔本 -37.7 144.8; Brisbane 布里斯班 -27.4 153.1; London 伦敦 51.5 -0.5;
Birmingham 伯明翰 52.5 -1.7; Manchester 曼彻斯特 53.4 -2.3; Dublin 都柏林 53.4 -6.3; Amsterdam 阿姆斯特丹 52.3 4.8;
Brussels 布鲁塞尔 50.9 4.5; Paris 巴黎 49.0 2.5; Frankfurt 法兰克福 50.0 8.6; Munich 慕尼黑 48.4 11.8;
Zurich 苏黎世 47.5 8.5; Madrid 马德里 40.5 -3.6; Rome 罗马 41.8 12.2; Copenhagen 哥本哈根 55.6 12.7;
New_York 纽约 40.6 -73.8; Boston 波士顿 42.4 -71.0; Philadelphia 费城 39.9 -75.2; Atlanta 亚特兰大 33.6 -84.4;
Chicago 芝加哥 42.0 -87.9; Dallas 达拉斯 32.9 -97.0; Denver 丹佛 39.9 -104.7; Las_Vegas 拉斯维加斯 36.1 -115.2;
Los_Angeles 洛杉矶 33.9 -118.4; San_Francisco 旧金山 37.6 -122.4; Portland 波特兰 45.6 -122.6;
Seattle 西雅图 47.4 -122.3
"""
AIRPORTS = [
    Airport(english.replace("_", " "), chinese, (float(lat), float(lon)))
    for english, chinese, lat, lon in map(str.split, _AIRPORTS.split(";"))
]


def persons(crew: Crew) -> int:
    if (given := crew.aircraft.persons_on_board) is not None:
        return abs(given)
    return max(2, round(size_of(crew.aircraft.type).seats * crew.dice("persons").uniform(0.65, 0.98)))


def endurance_min(crew: Crew) -> int:
    flight, given = crew.flight, crew.aircraft.endurance_min
    if flight.dry_s is not None:
        story_min = max(1, (flight.dry_s - crew.memory.now_s) / 60)
        given = story_min if given is None else min(given, story_min)
    if given is not None:
        return max(0, round(given))
    return max(RESERVE_MIN, round(crew.dice("fuel").uniform(110, 220) - crew.memory.since(flight.known_s) / 60))


def run_short(story: str, crew: Crew) -> None:
    """If the story is about fuel, it has no more from now on than fits it."""
    if (story_min := _SHORT_OF_FUEL_MIN.get(story)) is None:
        return
    left_min = endurance_min(crew)
    reported = crew.aircraft.endurance_min is not None and crew.flight.dry_s is None
    if left_min > story_min * (2 if reported else 1):
        crew.flight.dry_s = crew.memory.now_s + 60 * story_min


def delay_min(crew: Crew) -> int:
    """How much longer it needs, of the delay that it has asked for or would."""
    waited_s = crew.memory.since(crew.flight.situation_s) if crew.flight.situation == "delay" else 0
    return max(0, math.ceil(crew.dice("delay").randrange(3, 9) - waited_s / 60))


def holding_min(crew: Crew) -> int:
    """What is left after the flight to the alternate and the final reserve, or half of what is over the reserve."""
    spare = endurance_min(crew) - RESERVE_MIN
    return max(0, spare - ALTERNATE_MIN, spare // 2)


def squawk(crew: Crew) -> str:
    assigned = crew.flight.in_force("squawk")
    made_up = f"{crew.dice('squawk').randrange(0o2101, 0o6777):04o}"
    return str(assigned.value) if assigned and not assigned.when else crew.aircraft.squawk or made_up


def stand(crew: Crew) -> str:
    assigned = crew.flight.in_force("stand")
    return str(assigned.value) if assigned else crew.aircraft.stand or str(crew.dice("stand").randrange(101, 240))


def aircraft_type(crew: Crew) -> str:
    return crew.aircraft.type or crew.dice("type").choice(("A320", "B738"))


def requested_level_ft(crew: Crew) -> float:
    """As filed; else near the top of what the type flies, odd eastbound and even westbound."""
    if (given := crew.aircraft.requested_level_ft) is not None:
        return given
    performance = performance_of(crew.aircraft.type)
    top = (38_000 if performance is UNLISTED else min(performance.ceiling_ft, 41_000)) // 1000
    thousands = top - crew.dice("level").randrange(2, 6)
    westbound = crew.flight.made_up.setdefault("westbound", (crew.aircraft.track_deg or 0) % 360 >= 180)
    return 1000 * (thousands - (thousands % 2 == westbound))


def airport(which: str, crew: Crew) -> Words:
    """Its origin, destination or alternate."""
    given = getattr(crew.aircraft, which)
    name = given or _made_up_airport(which, crew)
    return spell(name, crew.language) if name.isascii() and name.isupper() else speak(name, crew.language)


def _made_up_airport(which: str, crew: Crew) -> str:
    chart, made_up = crew.chart, crew.flight.made_up
    departing = made_up.setdefault("departing", crew.on_ground or crew.rate_fpm > 0)
    if chart.airport and which == ("origin" if departing else "destination"):
        return chart.airport
    home = next(each.position for each in AIRPORTS if each.english == _HOME[crew.language])
    here = next(iter(chart.fixes.values()), None) or crew.position or home
    around = [each for each in _nearest(here)[:12] if distance_nm(here, each.position) > 40]
    origin, destination = crew.dice("airports").sample(around[2:], 2)
    alternate = around[0] if chart.airport and not departing else _nearest(destination.position)[1]
    chosen = {"origin": origin, "destination": destination, "alternate": alternate}[which]
    chosen = AIRPORTS[int(made_up.setdefault(which, AIRPORTS.index(chosen)))]
    return chosen.chinese if crew.language == "zh" else chosen.english


def _nearest(position: Position) -> list[Airport]:
    return sorted(AIRPORTS, key=lambda each: distance_nm(position, each.position))
