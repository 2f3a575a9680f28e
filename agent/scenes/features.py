"""The numbers that describe a scene. History and live traffic are measured by the same code."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from agent.scenes.pairs import CONFLICT_RANGES_NM, LOOK_AHEAD_MIN, count_pairs
from agent.scenes.picture import Floats, Picture, wrap_deg
from agent.scenes.sector import Sector
from agent.scenes.slices import Sliced
from bridge.messages.scenes import Likeness

# A scene is measured on pictures of these ages, however often the traffic is reported.
AGES_S = (0, 60, 120)
BAND_EDGES_FL = (100, 200, 290, 330, 350, 370, 390)
FLOW_AHEAD_MIN = (2, 5, 10)


class Feature(NamedTuple):
    name: str
    english: str
    chinese: str

    def state(self, value: float) -> dict[str, Any]:
        value = _shown(value)
        return {
            "feature": self.name,
            "value": value,
            "text": f"{self.english}: {value:g}",
            "text_zh": f"{self.chinese}：{value:g}",
        }

    def compare(self, now: float, then: float) -> Likeness:
        now, then = _shown(now), _shown(then)
        return {
            "feature": self.name,
            "now": now,
            "then": then,
            "text": f"{self.english}: {now:g} now, {then:g} then",
            "text_zh": f"{self.chinese}：现在 {now:g}，当时 {then:g}",
        }


def _shown(value: float) -> float:
    return round(float(value), 2 if value < 10 else 0)


_FLOW = (
    Feature("aircraft", "aircraft", "航空器架数"),
    Feature("heading_variance", "heading variance", "航向方差"),
    Feature("mean_speed_kt", "mean ground speed in knots", "平均地速（节）"),
    Feature("flight_time_min", "minutes flown in the last 2 min", "近2分钟飞行时间（分钟）"),
    Feature("flight_distance_nm", "miles flown in the last 2 min", "近2分钟飞行距离（海里）"),
)
_BANDS = (
    Feature(f"below_fl{BAND_EDGES_FL[0]}", f"below FL{BAND_EDGES_FL[0]}", f"FL{BAND_EDGES_FL[0]}以下"),
    *(Feature(f"fl{low}_to_{high}", f"FL{low} to {high}", f"FL{low}至{high}") for low, high in pairwise(BAND_EDGES_FL)),
    Feature(f"from_fl{BAND_EDGES_FL[-1]}", f"FL{BAND_EDGES_FL[-1]} and above", f"FL{BAND_EDGES_FL[-1]}及以上"),
)
_BY_LEVEL = tuple(
    Feature(f"{kind.name}_{band.name}", f"{kind.english}, {band.english}", f"{band.chinese}{kind.chinese}")
    for kind in _FLOW
    for band in _BANDS
)
FEATURES = (
    *_FLOW,
    Feature("on_ground", "aircraft on the ground", "地面航空器"),
    Feature("climbing", "climbing", "上升的航空器"),
    Feature("descending", "descending", "下降的航空器"),
    Feature("speed_spread_kt", "spread of speeds in knots", "速度标准差（节）"),
    Feature("entered", "entered in the last 2 min", "近2分钟进入"),
    Feature("left", "left in the last 2 min", "近2分钟离开"),
    Feature("heading_changes", "turns over 15°", "航向改变超过15°"),
    Feature("level_changes", "level changes over 750 ft", "高度改变超过750英尺"),
    Feature("speed_changes", "speed changes over 10 kt", "速度改变超过10节"),
    Feature("nearest_under_5_nm", "aircraft with another within 5 NM", "5海里内有其他航空器"),
    Feature("nearest_5_to_10_nm", "aircraft with another at 5 to 10 NM", "5至10海里有其他航空器"),
    Feature("close_pairs", "close pairs", "接近的航空器对"),
    Feature("converging_pairs", "converging pairs", "汇聚航空器对"),
    Feature("crossing_pairs", "crossing pairs", "交叉航空器对"),
    Feature("opposite_pairs", "opposite-direction pairs", "对头航空器对"),
    Feature("heading_interactions", "neighbours on different headings", "航向不同的相邻航空器对"),
    Feature("vertical_interactions", "neighbours in different vertical attitudes", "升降状态不同的相邻航空器对"),
    Feature("speed_interactions", "neighbours at different speeds", "速度不同的相邻航空器对"),
    *(
        Feature(f"conflicts_{a}_to_{b}_nm", f"predicted conflicts {a} to {b} NM apart", f"相距{a}至{b}海里的预测冲突")
        for a, b in CONFLICT_RANGES_NM
    ),
    *(
        Feature(f"close_in_{m}_min", f"pairs to come close in {m} min", f"{m}分钟内将接近的航空器对")
        for m in LOOK_AHEAD_MIN
    ),
    *(
        Feature(f"near_in_{m}_min", f"pairs to pass near in {m} min", f"{m}分钟内将邻近的航空器对")
        for m in LOOK_AHEAD_MIN
    ),
    *(Feature(f"aircraft_in_{m}_min", f"aircraft here in {m} min", f"{m}分钟后的航空器架数") for m in FLOW_AHEAD_MIN),
    *(
        Feature(f"inflow_in_{m}_min", f"aircraft to enter in {m} min", f"{m}分钟内将进入的航空器")
        for m in FLOW_AHEAD_MIN
    ),
    *_BY_LEVEL,
)
NAMES = [feature.name for feature in FEATURES]
COUNT = NAMES.index("aircraft")
WHOLE_SECTOR = len(FEATURES) - len(_BY_LEVEL)  # how many features come before those level by level


def measure(time: float, pictures: Sequence[tuple[float, Picture]], sector: Sector) -> Sliced[Floats]:
    """The values of `FEATURES` at a moment, from the latest pictures and their times."""
    window = [_at(time - age_s, pictures) for age_s in AGES_S]
    flying = window[0][window[0].airborne]
    here = [picture[picture.airborne & sector.contains(picture)] for picture in window]
    yield
    values: dict[str, float] = dict.fromkeys(NAMES, 0)
    values["on_ground"] = int(np.count_nonzero(sector.contains(window[0]))) - len(here[0])
    values |= _flow(here) | _ahead(flying, sector)
    yield
    values |= _changes(here[0], here[-1])
    yield
    pairs: Counter[str] = yield from count_pairs(flying, sector)
    return np.array(list((values | pairs).values()), dtype=np.float32)


def _at(time: float, pictures: Sequence[tuple[float, Picture]]) -> Picture:
    """The picture at a moment, by dead reckoning from the one nearest in time."""
    taken, picture = min(pictures, key=lambda kept: abs(kept[0] - time))
    return picture if taken == time else picture.after(time - taken)


def _flow(here: Sequence[Picture]) -> dict[str, float]:
    """The paper's kinds of feature, for the whole sector and level by level."""

    def total(picture: Picture, weights: Floats | None = None) -> Floats:
        # An aircraft holding a band's lowest level reports up to 300 ft less.
        bands = np.digitize((picture.altitude_ft + 300) / 100, BAND_EDGES_FL)
        by_level = np.bincount(bands, weights, minlength=len(_BANDS))
        return np.concatenate([[by_level.sum()], by_level]).astype(float)

    now = here[0]
    count = total(now)
    track = np.radians(now.track_deg)
    resultant = np.hypot(total(now, np.sin(track)), total(now, np.cos(track)))
    ages_min = np.array(AGES_S) / 60
    share_min = np.diff([0, *(ages_min[1:] + ages_min[:-1]) / 2, ages_min[-1]])  # the time each picture stands for
    table = np.array(
        [
            count,
            ((count - resultant) / np.maximum(count, 1)).clip(0).round(6),
            total(now, now.groundspeed_kt) / np.maximum(count, 1),
            share_min @ [total(picture) for picture in here],
            share_min @ [total(picture, picture.groundspeed_kt) for picture in here] / 60,
        ]
    )
    names = [feature.name for feature in _FLOW + _BY_LEVEL]
    return dict(zip(names, [*table[:, 0], *table[:, 1:].ravel()], strict=True))


def _changes(now: Picture, before: Picture) -> dict[str, float]:
    """Dynamic density's counts over the window."""
    _, in_now, in_before = np.intersect1d(now.callsigns, before.callsigns, assume_unique=True, return_indices=True)
    new, old = now[in_now], before[in_before]
    return {
        "climbing": (now.attitude > 0).sum(),
        "descending": (now.attitude < 0).sum(),
        "speed_spread_kt": float(now.groundspeed_kt.std()) if len(now) else 0,
        "entered": len(now) - len(new),
        "left": len(before) - len(old),
        "heading_changes": (np.abs(wrap_deg(new.track_deg - old.track_deg)) > 15).sum(),
        "level_changes": (np.abs(new.altitude_ft - old.altitude_ft) > 750).sum(),
        "speed_changes": (np.abs(new.groundspeed_kt - old.groundspeed_kt) > 10).sum(),
    }


def _ahead(flying: Picture, sector: Sector) -> dict[str, float]:
    values: dict[str, float] = {}
    outside = ~sector.contains(flying)
    entering = np.zeros(len(flying), dtype=bool)
    for minutes in FLOW_AHEAD_MIN:
        inside = sector.will_contain(flying, minutes * 60)
        entering |= inside & outside
        values[f"aircraft_in_{minutes}_min"] = int(inside.sum())
        values[f"inflow_in_{minutes}_min"] = int(entering.sum())
    return values
