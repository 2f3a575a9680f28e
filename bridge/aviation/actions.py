"""The one table of actions. The pilot, the cockpit, the debrief and the console all read it."""

from functools import partial
from typing import Literal

from bridge.aviation.traits import Traits, Unit

# fmt: off
Action = Literal[
    "level", "level_off", "cross", "level_limit", "block", "height", "cancel_restriction", "vertical_rate", "expedite",
    "resume_rate", "heading", "turn", "present_heading", "track", "start_turn", "orbit", "direct", "hold", "hold_here",
    "leave_hold", "route", "airway", "radial", "deviation", "resume_navigation", "offset", "cancel_offset", "procedure",
    "speed", "present_speed", "minimum_speed", "maximum_speed", "speed_change", "resume_speed", "expect_approach",
    "approach", "intercept", "continue_approach", "circle", "missed_approach", "cancel_approach", "go_around", "land",
    "touch_and_go", "low_approach", "option", "cancel_landing", "join", "circuit_side", "extend_downwind",
    "short_approach", "turn_base", "full_stop", "route_clearance", "planned_route", "cruise_level",
    "departure_frequency", "runway", "start_up", "pushback", "taxi", "stand", "follow", "give_way", "hold_position",
    "hold_short", "cross_runway", "backtrack", "vacate", "line_up", "takeoff", "cancel_takeoff", "contact", "remain",
    "leave_frequency", "squawk", "ident", "qnh", "qfe", "transition_level", "information", "expect_level",
    "radar_contact", "traffic", "report", "remark", "prohibition", "clearance_term", "ground_handling",
    "taxi_direction", "circuit", "approach_detail", "navigation", "separation", "vfr", "diversion", "transponder",
    "standard_pressure", "callsign_change", "reporting", "relay", "expect", "roger", "affirm", "approve", "negative",
    "disregard", "do_not", "deny", "go_ahead", "say_again", "stand_by", "ask",
]
# fmt: on

_LEVEL_UNITS: tuple[Unit, ...] = ("ft", "m")
_LIMITS = ("bound", "fix", "name")
_NEAR_A_FIX = ("distance_nm", "km", "relation", "compass")
_HOLDING = ("direction", "type", "compass", "course", "radial", "leg_min", "leg_nm")

_in_flight = partial(Traits, where="air", flown="yes")
_manoeuvre = partial(_in_flight, manoeuvre=True, contingent=True)
_rate = partial(_in_flight, english="rate", chinese="升降率", channel="rate")
_steering = partial(
    _in_flight, channel="lateral", cancels=("offset",), lapses_to="resume_navigation", manoeuvre=True, contingent=True
)
_speed = partial(
    _in_flight, english="speed", chinese="速度", channel="speed", undone_by="resume_speed", lapses_to="resume_speed"
)
_on_runway = partial(Traits, value="runway", optional=True, single=True)
_approach = partial(
    _on_runway,
    english="approach and runway",
    chinese="进近方式和跑道",
    where="air",
    channel="approach",
    completes=("expect_approach",),
    undone_by="cancel_approach",
    flown="yes",
)
_runway_clearance = partial(_on_runway, english="runway and clearance", chinese="跑道号和许可")
_landing = partial(
    _runway_clearance,
    where="air",
    channel="landing",
    completes=("continue_approach",),
    undone_by="cancel_landing",
    restated=True,
    flown="yes",
)
_on_ground = partial(Traits, where="ground")
_moving = partial(_on_ground, channel="ground", undone_by="hold_position", flown="no")
_noted_level = partial(Traits, english="level", chinese="高度", value="level", units=_LEVEL_UNITS)
_information = partial(Traits, role="information", read_back=False)
_echo = partial(Traits, value="echo", flown="no")
_dialogue = partial(Traits, role="dialogue", read_back=False)

# fmt: off
ACTIONS: dict[Action, Traits] = {
    # Levels
    "level": _manoeuvre(
        english="level", chinese="高度", value="level", units=_LEVEL_UNITS,
        fields=("direction", "maintain", "time", *_LIMITS, *_NEAR_A_FIX), channel="level",
        cancels=("rate", "level_limit"), restated=True, misread=True, single=True,
        keywords=(r"climb|descen[dt]|maintain|initial",
        r"上升|下降|上到|下到|[上下]至|保持|高度|[上下]\s*[\d幺两三四五六拐八九]"),
    ),
    "level_off": _in_flight(english="level", chinese="高度", channel="level", cancels=("rate",), contingent=True),
    "cross": _in_flight(
        english="crossing restriction", chinese="过点限制", value="limit", optional=True,
        units=(*_LEVEL_UNITS, "kt", None), fields=("time", *_LIMITS, *_NEAR_A_FIX), channel="level", cancels=("rate",),
    ),
    "level_limit": _manoeuvre(
        english="level", chinese="高度", value="level", units=_LEVEL_UNITS, fields=("bound",),
    ),
    "block": _manoeuvre(
        english="block of levels", chinese="高度范围", value="level", units=_LEVEL_UNITS, fields=("top",),
        channel="level", cancels=("rate",), restated=True,
    ),
    "height": _manoeuvre(
        english="height", chinese="场压高度", value="level", units=_LEVEL_UNITS, fields=("direction",), channel="level",
        cancels=("rate",),
    ),
    "cancel_restriction": _in_flight(english="restriction", chinese="限制", fields=("type", "fix", "name")),
    "vertical_rate": _manoeuvre(
        english="rate", chinese="升降率", value="number", fields=(*_LIMITS, "direction", "m_s"), channel="rate",
        lapses_to="resume_rate", restated=True, misread=True,
    ),
    "expedite": _rate(lapses_to="resume_rate"),
    "resume_rate": _rate(),
    # Headings and routings
    "heading": _steering(
        english="heading", chinese="航向", value="number", fields=("direction",), restated=True, misread=True,
        single=True, keywords=("heading", "航向"), block="H{degrees}",
    ),
    "turn": _steering(
        english="turn", chinese="转弯指令", value="number", fields=("direction",), misread=True, single=True,
        keywords=("degrees", "度"), block="{side}{value}°",
    ),
    "present_heading": _steering(english="heading", chinese="航向", fields=("type",), block="HDG"),
    "track": _steering(
        english="track", chinese="航迹", value="number", restated=True, single=True, block="T{degrees}",
    ),
    "start_turn": _steering(english="turn", chinese="转弯指令", fields=("direction",), block="TURN {side}"),
    "orbit": _steering(english="turn", chinese="转弯指令", fields=("direction", "type"), block="ORBIT {side}"),
    "direct": _steering(
        english="waypoint", chinese="航路点", value="fix", fields=("direction", "name"), restated=True, misread=True,
        keywords=("direct", "直[飞飛]"), block="→{value}",
    ),
    "hold": _steering(
        english="holding fix", chinese="等待点", value="fix", fields=("name", *_HOLDING), restated=True,
        block="HOLD {value}",
    ),
    "hold_here": _steering(
        english="holding instruction", chinese="等待指令", fields=_HOLDING, block="HOLD",
    ),
    "leave_hold": _steering(english="holding instruction", chinese="等待指令", lapses_to=None),
    "route": _steering(english="route", chinese="航路", value="fixes", restated=True, block="RTE"),
    "airway": _steering(
        english="airway", chinese="航路", value="words", fields=("fix", "name"), block="{value}",
    ),
    "radial": _steering(
        english="radial", chinese="径向线", value="number", fields=("fix", "name", "direction"), restated=True,
        block="R{degrees}",
    ),
    "deviation": _manoeuvre(
        english="deviation", chinese="绕飞指令", value="number", optional=True, units=(None, "nm", "km", "deg"),
        fields=("direction",), channel="offset", undone_by="cancel_offset", lapses_to="cancel_offset",
        block="DEV {side}",
    ),
    "resume_navigation": _steering(english="routing", chinese="航路", lapses_to=None),
    "offset": _manoeuvre(
        english="offset", chinese="偏置指令", value="number", fields=("direction", "km"), channel="offset",
        undone_by="cancel_offset", lapses_to="cancel_offset", restated=True, block="OFFSET {side}{value}",
    ),
    "cancel_offset": _in_flight(english="offset", chinese="偏置指令", channel="offset"),
    "procedure": Traits(
        english="procedure", chinese="程序名称", value="words", optional=True, fields=("type", "direction"),
        cancels=("lateral",), contingent=True, flown="yes",
    ),
    # Speeds
    "speed": _speed(
        value="number", units=("kt", "kmh", "mach"), fields=_LIMITS, manoeuvre=True, contingent=True, restated=True,
        misread=True, single=True, keywords=(r"speed|knots|kts?\b|mach", "速|马赫"), block="{speed}",
    ),
    "present_speed": _speed(),
    "minimum_speed": _speed(fields=("type",), block="MIN"),
    "maximum_speed": _speed(block="MAX"),
    "speed_change": _speed(value="number", units=("kt",), fields=("direction",), manoeuvre=True),
    "resume_speed": _speed(undone_by=None, lapses_to=None),
    # Approach and landing
    "expect_approach": _on_runway(
        english="approach and runway", chinese="进近方式和跑道", fields=("type", "variant"), flown="yes",
    ),
    "approach": _approach(
        fields=("type", "variant", "fix", "name"), restated=True, keywords=("cleared", "可以|允许|许可"),
        block="{type}{value}",
    ),
    "intercept": _approach(block="LOC{value}"),
    "continue_approach": Traits(english="approach", chinese="进近指令", where="air"),
    "circle": _in_flight(english="runway", chinese="跑道号", value="place"),
    "missed_approach": _in_flight(english="missed approach", chinese="复飞程序", contingent=True),
    "cancel_approach": _in_flight(
        english="approach and runway", chinese="进近方式和跑道", channel="approach", cancels=("landing",),
    ),
    "go_around": _in_flight(
        english="go-around", chinese="复飞指令", channel="approach", cancels=("landing",),
        ends=("level", "rate", "lateral", "offset", "speed"), keywords=("go.?around", "[复復][飞飛]"),
    ),
    "land": _landing(keywords=("cleared to land", "可以(落地|着陆|著陸)"), block="LAND{value}"),
    "touch_and_go": _landing(block="TGO{value}"),
    "low_approach": _landing(block="LOW{value}"),
    "option": _landing(block="OPT{value}"),
    "cancel_landing": _in_flight(english="landing clearance", chinese="落地许可", channel="landing"),
    "join": _on_runway(
        english="circuit", chinese="起落航线", where="air", fields=("direction", "type"), flown="yes",
        cancels=("lateral", "level", "approach"), completes=("extend_downwind", "short_approach", "turn_base"),
    ),
    "extend_downwind": _in_flight(english="circuit", chinese="起落航线"),
    "short_approach": _in_flight(english="circuit", chinese="起落航线"),
    "circuit_side": Traits(english="side of the circuit", chinese="起落航线方向", fields=("direction",), flown="yes"),
    "turn_base": _in_flight(english="circuit", chinese="起落航线", completes=("extend_downwind",)),
    "full_stop": _in_flight(english="circuit", chinese="起落航线", cancels=("landing",)),
    # On the ground
    "route_clearance": Traits(english="clearance limit", chinese="放行许可", value="words"),
    "planned_route": Traits(english="route", chinese="航路"),
    "cruise_level": _noted_level(),
    "departure_frequency": Traits(english="frequency", chinese="频率", value="frequency"),
    "runway": Traits(english="runway", chinese="跑道号", value="place", flown="yes"),
    "start_up": _on_ground(english="start-up", chinese="开车指令"),
    "pushback": _moving(english="pushback", chinese="推出指令", fields=("compass",)),
    "taxi": _moving(
        english="taxi route", chinese="滑行路线", value="taxiways", fields=("runway", "point", "words"),
        completes=("approach", "landing", "vacate", "start_up"),
    ),
    "stand": Traits(english="stand", chinese="停机位", value="code"),
    "follow": Traits(
        english="traffic to follow", chinese="跟随指令", value="words", optional=True, fields=("type",), flown="no",
    ),
    "give_way": _on_ground(
        english="traffic to give way to", chinese="避让指令", value="words", optional=True, flown="no",
    ),
    "hold_position": _on_ground(
        english="holding instruction", chinese="等待指令", channel="ground", cancels=("takeoff", "cross_runway"),
        flown="yes",
    ),
    "hold_short": _on_ground(
        english="holding point", chinese="等待位置", value="place", optional=True, cancels=("cross_runway",),
        at_one_place=True,
    ),
    "cross_runway": _on_ground(
        english="runway and clearance", chinese="跑道号和许可", value="place", optional=True, fields=("point",),
        completes=("hold_short",), at_one_place=True, undone_by="hold_position", flown="yes",
    ),
    "backtrack": _on_ground(
        english="backtrack", chinese="掉头指令", value="place", optional=True, undone_by="hold_position", flown="no",
    ),
    "vacate": Traits(
        english="exit", chinese="脱离道口", fields=("direction",), value="place", optional=True, cancels=("takeoff",),
        flown="yes",
    ),
    "line_up": _runway_clearance(
        where="ground", fields=("point",), channel="ground", completes=("hold_short", "cross_runway"),
        undone_by="hold_position", keywords=("line.?up", "[进進]跑道"), flown="yes", block="LU{value}",
    ),
    "takeoff": _runway_clearance(
        where="ground", fields=("point", "immediate"), channel="takeoff",
        completes=("ground", "start_up", "stand", "follow", "give_way", "hold_short", "cross_runway", "backtrack"),
        undone_by="cancel_takeoff", keywords=("cleared (for )?(immediate )?take.?off", "可以(立即)?起[飞飛]"),
        flown="yes", block="TKOF{value}",
    ),
    "cancel_takeoff": _on_ground(
        english="take-off clearance", chinese="起飞许可", fields=("type",), channel="takeoff", flown="yes",
    ),
    # Radio, transponder and altimeter
    "contact": Traits(
        english="frequency", chinese="频率", value="frequency", optional=True, fields=("station", "type"), misread=True,
        contingent=True, keywords=("contact|monitor", "[联聯][系繫络]|守听"), flown="yes",
    ),
    "remain": Traits(english="frequency", chinese="频率", channel="contact"),
    "leave_frequency": Traits(english="frequency", chinese="频率", channel="contact"),
    "squawk": Traits(
        english="squawk", chinese="应答机编码", value="code", restated=True, misread=True, contingent=True, single=True,
        keywords=("squawk", "[应應]答[机機]|编码"), flown="yes",
    ),
    "ident": Traits(english="squawk", chinese="应答机编码"),
    "qnh": Traits(
        english="pressure setting", chinese="修正海压", value="number", restated=True, misread=True, single=True,
    ),
    "qfe": Traits(english="QFE", chinese="场压", value="number", channel="qnh", restated=True, single=True),
    "transition_level": _noted_level(),
    # Information
    "information": _information(english="ATIS letter", chinese="通播代码", value="code"),
    "expect_level": _noted_level(role="information", read_back=False),
    "radar_contact": _information(english="radar contact", chinese="雷达识别"),
    "traffic": _information(english="traffic", chinese="活动通报"),
    "report": _information(
        english="report", chinese="报告内容", value="words", fields=("fix", "name", "level", "words"),
    ),
    # Repeated in the controller's words
    "remark": _echo(english="instruction", chinese="指令"),
    "prohibition": _echo(english="instruction", chinese="指令", flown="nothing to fly"),
    "clearance_term": _echo(english="clearance", chinese="放行许可", flown="nothing to fly"),
    "ground_handling": _echo(english="instruction", chinese="指令", flown="nothing to fly"),
    "taxi_direction": _echo(english="taxi instruction", chinese="滑行指令", flown="nothing to fly"),
    "circuit": _echo(english="circuit", chinese="起落航线"),
    "approach_detail": _echo(english="approach", chinese="进近指令"),
    "navigation": _echo(english="routing", chinese="航路"),
    "separation": _echo(english="instruction", chinese="指令"),
    "vfr": _echo(english="clearance", chinese="许可"),
    "diversion": _echo(english="clearance", chinese="许可"),
    "transponder": _echo(english="squawk", chinese="应答机指令", flown="nothing to fly"),
    "standard_pressure": _echo(english="pressure setting", chinese="气压", channel="qnh", flown="nothing to fly"),
    "callsign_change": _echo(english="callsign", chinese="呼号", flown="nothing to fly"),
    "reporting": _echo(english="instruction", chinese="指令", flown="nothing to fly"),
    "relay": _echo(english="message", chinese="转告内容", flown="nothing to fly"),
    "expect": _echo(english="information", chinese="预计信息", role="information", flown="nothing to fly"),
    # Dialogue
    "roger": _dialogue(english="roger", chinese="收到"),
    "affirm": _dialogue(english="affirm", chinese="是的"),
    "approve": _dialogue(english="approved", chinese="同意", value="words", optional=True),
    "negative": _dialogue(english="negative", chinese="不对"),
    "disregard": _dialogue(english="disregard", chinese="作废", value="words", optional=True),
    "do_not": _dialogue(english="instruction", chinese="指令", value="words"),
    "deny": _dialogue(english="unable", chinese="不同意"),
    "go_ahead": _dialogue(english="go ahead", chinese="请讲"),
    "say_again": _dialogue(english="say again", chinese="重复"),
    "stand_by": _dialogue(english="stand by", chinese="稍等"),
    "ask": _dialogue(english="question", chinese="问题", value="words", fields=("about", "fix", "name")),
}
# fmt: on
