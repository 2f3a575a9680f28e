"""The one table of actions. The pilot, the cockpit, the debrief and the console all read it."""

from functools import partial
from typing import Literal

from bridge.aviation.traits import Traits, Unit

# fmt: off
Action = Literal[
    "level", "level_off", "cross", "vertical_rate", "expedite", "resume_rate", "heading", "turn", "present_heading",
    "orbit", "direct", "hold", "resume_navigation", "offset", "cancel_offset", "procedure", "speed", "present_speed",
    "minimum_speed", "resume_speed", "expect_approach", "approach", "intercept", "continue_approach", "cancel_approach",
    "go_around", "land", "touch_and_go", "low_approach", "option", "cancel_landing", "join", "extend_downwind",
    "short_approach", "route_clearance", "planned_route", "cruise_level", "departure_frequency", "runway", "start_up",
    "pushback", "taxi", "stand", "follow", "give_way", "hold_position", "hold_short", "cross_runway", "backtrack",
    "vacate", "line_up", "takeoff", "cancel_takeoff", "contact", "squawk", "ident", "qnh", "transition_level",
    "information", "expect_level", "radar_contact", "traffic", "report", "remark", "roger", "affirm", "negative",
    "disregard", "say_again", "stand_by", "ask",
]
# fmt: on

_LEVEL_UNITS: tuple[Unit, ...] = ("ft", "m")
_LIMITS = ("bound", "fix", "name")

_in_flight = partial(Traits, where="air", flown="yes")
_manoeuvre = partial(_in_flight, manoeuvre=True, contingent=True)
_rate = partial(_in_flight, english="rate", chinese="升降率", channel="rate")
_steering = partial(_in_flight, channel="lateral", cancels=("offset",), lapses_to="resume_navigation", contingent=True)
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
    flown="no",
)
_on_ground = partial(Traits, where="ground")
_moving = partial(_on_ground, channel="ground", undone_by="hold_position")
_noted_level = partial(Traits, english="level", chinese="高度", value="level", units=_LEVEL_UNITS)
_information = partial(Traits, role="information", read_back=False)
_dialogue = partial(Traits, role="dialogue", read_back=False)

# fmt: off
ACTIONS: dict[Action, Traits] = {
    # Levels
    "level": _manoeuvre(
        english="level", chinese="高度", value="level", units=_LEVEL_UNITS, fields=("direction", "maintain", *_LIMITS),
        channel="level", cancels=("rate",), restated=True, misread=True, single=True,
        keywords=(r"climb|descen[dt]|maintain|initial",
        r"上升|下降|上到|下到|[上下]至|保持|高度|[上下]\s*[\d幺两三四五六拐八九]"),
    ),
    "level_off": _in_flight(english="level", chinese="高度", channel="level", cancels=("rate",), contingent=True),
    "cross": _in_flight(
        english="crossing restriction", chinese="过点限制", value="limit", units=(*_LEVEL_UNITS, "kt"), fields=_LIMITS,
        channel="level", cancels=("rate",),
    ),
    "vertical_rate": _manoeuvre(
        english="rate", chinese="升降率", value="number", fields=_LIMITS, channel="rate", lapses_to="resume_rate",
        misread=True,
    ),
    "expedite": _rate(lapses_to="resume_rate"),
    "resume_rate": _rate(),
    # Headings and routings
    "heading": _steering(
        english="heading", chinese="航向", value="number", fields=("direction",), manoeuvre=True, restated=True,
        misread=True, single=True, keywords=("heading", "航向"), block="H{degrees}",
    ),
    "turn": _steering(
        english="turn", chinese="转弯指令", value="number", fields=("direction",), manoeuvre=True, misread=True,
        single=True, keywords=("degrees", "度"), block="{side}{value}°",
    ),
    "present_heading": _steering(english="heading", chinese="航向", block="HDG"),
    "orbit": _steering(english="turn", chinese="转弯指令", fields=("direction",), block="ORBIT {side}"),
    "direct": _steering(
        english="waypoint", chinese="航路点", value="fix", fields=("direction", "name"), manoeuvre=True, restated=True,
        misread=True, keywords=("direct", "直[飞飛]"), block="→{value}",
    ),
    "hold": _steering(
        english="holding fix", chinese="等待点", value="fix", fields=("direction", "name"), restated=True,
        block="HOLD {value}",
    ),
    "resume_navigation": _steering(english="routing", chinese="航路", contingent=False, lapses_to=None),
    "offset": _manoeuvre(
        english="offset", chinese="偏置指令", value="number", fields=("direction",), channel="offset",
        undone_by="cancel_offset", lapses_to="cancel_offset", restated=True, block="OFFSET {side}{value}",
    ),
    "cancel_offset": _in_flight(english="offset", chinese="偏置指令", channel="offset"),
    "procedure": Traits(
        english="procedure", chinese="程序名称", value="words", optional=True, fields=("type", "direction"),
        contingent=True,
    ),
    # Speeds
    "speed": _speed(
        value="number", units=("kt", "kmh", "mach"), fields=_LIMITS, manoeuvre=True, contingent=True, restated=True,
        misread=True, single=True, keywords=(r"speed|knots|kts?\b|mach", "速|马赫"), block="{speed}",
    ),
    "present_speed": _speed(),
    "minimum_speed": _speed(block="MIN"),
    "resume_speed": _speed(undone_by=None, lapses_to=None),
    # Approach and landing
    "expect_approach": _on_runway(
        english="approach and runway", chinese="进近方式和跑道", fields=("type",), flown="yes",
    ),
    "approach": _approach(
        fields=("type",), restated=True, keywords=("cleared", "可以|允许|许可"), block="{type}{value}",
    ),
    "intercept": _approach(block="LOC{value}"),
    "continue_approach": Traits(english="approach", chinese="进近指令", where="air"),
    "cancel_approach": _in_flight(
        english="approach and runway", chinese="进近方式和跑道", channel="approach", cancels=("landing",),
    ),
    "go_around": _in_flight(
        english="go-around", chinese="复飞指令", channel="approach", cancels=("landing",),
        ends=("level", "rate", "lateral", "offset", "speed"), keywords=("go.?around", "[复復][飞飛]"),
    ),
    "land": _landing(flown="yes", keywords=("cleared to land", "可以(落地|着陆|著陸)")),
    "touch_and_go": _landing(),
    "low_approach": _landing(),
    "option": _landing(),
    "cancel_landing": _in_flight(english="landing clearance", chinese="落地许可", channel="landing"),
    "join": _on_runway(english="circuit", chinese="起落航线", where="air", fields=("direction", "type"), flown="no"),
    "extend_downwind": _in_flight(english="circuit", chinese="起落航线", flown="no"),
    "short_approach": _in_flight(english="circuit", chinese="起落航线", flown="no"),
    # On the ground
    "route_clearance": Traits(english="clearance limit", chinese="放行许可", value="words"),
    "planned_route": Traits(english="route", chinese="航路"),
    "cruise_level": _noted_level(),
    "departure_frequency": Traits(english="frequency", chinese="频率", value="frequency"),
    "runway": Traits(english="runway", chinese="跑道号", value="place", flown="yes"),
    "start_up": _on_ground(english="start-up", chinese="开车指令"),
    "pushback": _moving(english="pushback", chinese="推出指令"),
    "taxi": _moving(
        english="taxi route", chinese="滑行路线", value="taxiways", fields=("runway",),
        completes=("approach", "landing", "vacate", "start_up"),
    ),
    "stand": Traits(english="stand", chinese="停机位", value="code"),
    "follow": Traits(english="traffic to follow", chinese="跟随指令", fields=("type",)),
    "give_way": _on_ground(english="traffic to give way to", chinese="避让指令"),
    "hold_position": _on_ground(
        english="holding instruction", chinese="等待指令", channel="ground", cancels=("takeoff", "cross_runway"),
        flown="yes",
    ),
    "hold_short": _on_ground(
        english="holding point", chinese="等待位置", value="place", optional=True, cancels=("cross_runway",),
        at_one_place=True,
    ),
    "cross_runway": _on_ground(
        english="runway and clearance", chinese="跑道号和许可", value="place", optional=True, completes=("hold_short",),
        at_one_place=True, undone_by="hold_position",
    ),
    "backtrack": _on_ground(english="backtrack", chinese="掉头指令", undone_by="hold_position"),
    "vacate": Traits(english="exit", chinese="脱离道口", value="place", optional=True, cancels=("takeoff",)),
    "line_up": _runway_clearance(
        where="ground", channel="ground", completes=("hold_short", "cross_runway"), undone_by="hold_position",
        keywords=("line.?up", "[进進]跑道"),
    ),
    "takeoff": _runway_clearance(
        where="ground", channel="takeoff",
        completes=("ground", "start_up", "stand", "follow", "give_way", "hold_short", "cross_runway", "backtrack"),
        undone_by="cancel_takeoff", keywords=("cleared (for )?(immediate )?take.?off", "可以(立即)?起[飞飛]"),
        flown="yes",
    ),
    "cancel_takeoff": _on_ground(english="take-off clearance", chinese="起飞许可", channel="takeoff", flown="yes"),
    # Radio, transponder and altimeter
    "contact": Traits(
        english="frequency", chinese="频率", value="frequency", optional=True, fields=("station",), misread=True,
        contingent=True, keywords=("contact|monitor", "[联聯][系繫络]|守听"), flown="yes",
    ),
    "squawk": Traits(
        english="squawk", chinese="应答机编码", value="code", restated=True, misread=True, contingent=True, single=True,
        keywords=("squawk", "[应應]答[机機]|编码"), flown="yes",
    ),
    "ident": Traits(english="squawk", chinese="应答机编码"),
    "qnh": Traits(
        english="pressure setting", chinese="修正海压", value="number", restated=True, misread=True, single=True,
    ),
    "transition_level": _noted_level(),
    # Information
    "information": _information(english="ATIS letter", chinese="通播代码", value="code"),
    "expect_level": _noted_level(role="information", read_back=False),
    "radar_contact": _information(english="radar contact", chinese="雷达识别"),
    "traffic": _information(english="traffic", chinese="活动通报"),
    "report": _information(english="report", chinese="报告内容", value="words", fields=("fix", "name")),
    "remark": _information(english="remark", chinese="内容", value="words"),
    # Dialogue
    "roger": _dialogue(english="roger", chinese="收到"),
    "affirm": _dialogue(english="affirm", chinese="是的"),
    "negative": _dialogue(english="negative", chinese="不对"),
    "disregard": _dialogue(english="disregard", chinese="作废"),
    "say_again": _dialogue(english="say again", chinese="重复"),
    "stand_by": _dialogue(english="stand by", chinese="稍等"),
    "ask": _dialogue(english="question", chinese="问题", value="words"),
}
# fmt: on
