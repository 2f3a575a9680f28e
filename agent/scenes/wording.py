"""A scene in a controller's words: in English and Chinese, and where it has units, in metric ones too."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agent.scenes.features import BAND_EDGES_FL, BANDS, NAMES, band_of
from agent.scenes.picture import Floats, Picture
from agent.scenes.roles import BITS, OUTSIDE, Roles
from bridge.aviation.levels import nearest_metric
from bridge.aviation.units import METRES_PER_FOOT, NM_PER_KM
from bridge.messages import Fields
from bridge.messages.scenes import Likeness, Worded

MAX_NAMED = 6
CHINESE = {"climb": "上升", "descend": "下降", "left": "左转", "right": "右转"}

Words = tuple[str, str]  # English and Chinese


def worded(say: Callable[[bool], Words]) -> Worded:
    """`say` is told whether to be metric."""
    plain, metric = say(False), say(True)
    fields: Worded = {"text": plain[0], "text_zh": plain[1]}
    if metric != plain:
        fields["metric"] = {"text": metric[0], "text_zh": metric[1]}
    return fields


class Shown(NamedTuple):
    """A scene's features, and the aircraft that they count."""

    features: Floats
    picture: Picture
    roles: Roles

    @property
    def outside(self) -> list[str]:
        return list(self.picture.callsigns[self.roles & OUTSIDE > 0].tolist())

    @property
    def flying(self) -> Picture:
        """Those in the air that are in the sector, or are counted."""
        return self.picture[self.picture.airborne & (self.roles != OUTSIDE)]

    def counted_in(self, feature: str) -> list[str]:
        if feature in BITS:
            which = self.roles & BITS[feature] > 0
        elif feature in _BAND_OF:
            inside = self.picture.airborne & (self.roles & OUTSIDE == 0)
            which = inside & (band_of(self.picture.altitude_ft) == _BAND_OF[feature])
        else:
            return []
        return sorted(self.picture.callsigns[which].tolist())


def _band(band: int, metric: bool) -> Words:
    edges = [nearest_metric(100 * level) if metric else level for level in BAND_EDGES_FL]
    english, chinese = ([f"{edge}{unit}" if metric else f"FL{edge}" for edge in edges] for unit in (" m", "米"))
    if band == 0:
        return f"Below {english[0]}", f"{chinese[0]}以下"
    if band == len(edges):
        return f"At {english[-1]} and above", f"{chinese[-1]}及以上"
    return f"From {english[band - 1]} to below {english[band]}", f"{chinese[band - 1]}至{chinese[band]}（不含）"


_BAND_OF = {f"aircraft_{band}": place for place, band in enumerate(BANDS)}
_COUNTS: dict[str, Words] = {
    "aircraft": ("Aircraft in the sector", "扇区内航空器"),
    "climbing": ("Climbing", "正在上升"),
    "descending": ("Descending", "正在下降"),
    "entered": ("Just entered", "刚进入扇区"),
    "heading_changes": ("Just turned", "刚转过弯"),
    "close_pairs": ("Pairs close together", "相互接近的航空器对"),
    "converging_pairs": ("Converging pairs", "汇聚的航空器对"),
    "crossing_pairs": ("Crossing pairs", "交叉的航空器对"),
    "opposite_pairs": ("Head-on pairs", "对头的航空器对"),
    "close_in_6_min": ("Pairs to come close within 6 min", "6分钟内将接近的航空器对"),
    "close_in_10_min": ("Pairs to come close within 10 min", "10分钟内将接近的航空器对"),
    "inflow_in_5_min": ("To enter within 5 min", "5分钟内将进入扇区"),
}
# The features that a controller can check on the scope, by whether they are metric. No other is given as a reason.
TITLES = {metric: _COUNTS | {name: _band(at, metric) for name, at in _BAND_OF.items()} for metric in (False, True)}
READABLE = np.array([NAMES.index(name) for name in TITLES[False]])


def _named(callsigns: list[str]) -> Words:
    if not callsigns:
        return "", ""
    some, more = callsigns[:MAX_NAMED], "…" * (len(callsigns) > MAX_NAMED)
    return f" ({', '.join(some)}{more})", f"（{'、'.join(some)}{more}）"


def fact(feature: str, scene: Shown) -> Fields:
    value, names = int(scene.features[NAMES.index(feature)]), _named(callsigns := scene.counted_in(feature))

    def say(metric: bool) -> Words:
        english, chinese = TITLES[metric][feature]
        return f"{english}: {value}{names[0]}", f"{chinese}：{value}{names[1]}"

    return {"feature": feature, "value": value, "aircraft": callsigns, **worded(say)}


def likeness(feature: str, now: Shown, then: Shown) -> Likeness:
    counts = [int(scene.features[NAMES.index(feature)]) for scene in (now, then)]
    ours, theirs = map(_named, callsigns := [scene.counted_in(feature) for scene in (now, then)])

    def say(metric: bool) -> Words:
        english, chinese = TITLES[metric][feature]
        return (
            f"{english}: {counts[0]} now{ours[0]}, {counts[1]} then{theirs[0]}",
            f"{chinese}：现在 {counts[0]}{ours[1]}，当时 {counts[1]}{theirs[1]}",
        )

    return {
        "feature": feature,
        "now": counts[0],
        "then": counts[1],
        "aircraft_now": callsigns[0],
        "aircraft_then": callsigns[1],
        **worded(say),
    }


def outcome(pairs: int, minutes: float) -> Worded:
    english = "No pair" if not pairs else "1 pair" if pairs == 1 else f"{pairs} pairs"
    chinese = f"有 {pairs} 对" if pairs else "没有"
    return {
        "text": f"{english} came close in the next {minutes:g} min",
        "text_zh": f"随后 {minutes:g} 分钟内{chinese}航空器接近",
    }


def encounter(apart_nm: float, apart_ft: float) -> Worded:
    def say(metric: bool) -> Words:
        if metric:
            km, metres = apart_nm / NM_PER_KM, round(apart_ft * METRES_PER_FOOT / 30) * 30
            return f"came within {km:.1f} km, {metres} m apart", f"最近 {km:.1f} 公里，高度差 {metres} 米"
        feet = round(apart_ft / 100) * 100
        return f"came within {apart_nm:.1f} NM, {feet:,} ft apart", f"最近 {apart_nm:.1f} 海里，高度差 {feet} 英尺"

    return worded(say)


def in_metric(done: Fields) -> Fields:
    """What was done, with a `metric` wording if it has a level or a speed. A controller's own words stay as said."""
    if done["text"] == done["text_zh"] or (command := done["commands"][0])["action"] not in ("level", "speed"):
        return done
    if command["action"] == "level":
        english, chinese = _metric_level(command["value"], command["direction"], command.get("bound") is None)
    else:
        knots, kmh = command["value"], round(command["value"] / NM_PER_KM / 10) * 10
        english = done["text"].replace(f"{knots:g} kt", f"{kmh} km/h")
        chinese = done["text_zh"].replace(f"{knots:g}节", f"{kmh}公里/小时")
    return done | {"metric": {"text": english, "text_zh": chinese}}


@lru_cache(maxsize=2048)
def _metric_level(feet: float, direction: str, finished: bool) -> Words:
    metres = nearest_metric(feet)
    return level_words(direction, finished, (f"{metres} m", f"{metres}米"))


def level_words(direction: str, finished: bool, level: Words) -> Words:
    english, chinese = ("to", "到") if finished else ("through", "通过")
    return f"{direction} {english} {level[0]}", f"{CHINESE[direction]}{chinese}{level[1]}"
