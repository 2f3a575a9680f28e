"""What a pilot says besides readbacks, in both languages."""

from collections.abc import Iterable

from agent.phraseology.numbers import spell
from agent.phraseology.phrases import say_value
from agent.phraseology.words import Language, Words, join
from bridge.aviation.commands import Command
from bridge.aviation.levels import Terms, level_at
from bridge.aviation.replies import Kind, Reply

_PHRASES = {
    "roger": ("roger", "收到"),
    "wilco": ("wilco", "照办"),
    "standing by": ("standing by", "好的，等待"),
    "disregarding": ("disregarding", "上一条指令作废"),
    "did not call": ("we did not call", "我没有呼叫"),
    # Refusals and queries
    "unable": ("unable {}", "无法执行{}"),
    "ceiling": ("that is above our ceiling", "超过本机型升限"),
    "too fast": ("our maximum is {} knots", "最大速度{}"),
    "too fast mach": ("our maximum is {}", "最大{}"),
    "too slow": ("our minimum is {} knots", "最小速度{}"),
    "rate": ("due performance", "性能限制"),
    "one engine": ("we have an engine out", "我们单发"),
    "confirm": ("confirm {}", "请证实{}"),
    "we are at": ("we are at {}", "我现在高度{}"),
    "off table": ("that is not a standard level", "这不是标准高度层"),
    "unknown fix": ("that point is not on our route", "我的航路上没有这个点"),
    "conflict": ("we have conflicting traffic", "我们有冲突活动"),
    # Answers
    "maintaining": ("maintaining {}", "高度{}保持"),
    "passing": ("passing {}", "通过高度{}"),
    "climbing": ("climbing to {}", "正在上升到{}"),
    "descending": ("descending to {}", "正在下降到{}"),
    "cleared level": ("cleared level {}", "指令高度{}"),
    "heading": ("heading {}", "航向{}"),
    "track": ("track {}", "航迹{}"),
    "speed": ("speed {} knots", "速度{}"),
    "assigned": ("assigned {}", "指令{}"),
    "ground speed": ("ground speed {} knots", "地速{}"),
    "squawking": ("squawking {}", "应答机{}"),
    "miles": ("{} miles", "{}海里"),
    "from": ("from {}", "距{}"),
    "radio": ("reading you five", "听你五个"),
    "no level": ("level not available", "暂时无法提供高度"),
    "no heading": ("heading not available", "暂时无法提供航向"),
    "no speed": ("speed not available", "暂时无法提供速度"),
    "no squawk": ("no squawk assigned", "没有分配应答机编码"),
    "no position": ("position not available", "暂时无法提供位置"),
    "no other": ("we do not have that information", "暂时无法提供"),
    # Calls
    "greeting": ("good day", "你好"),
    "on the ground": ("ready for departure", "准备好起飞"),
    "request": ("request {}", "申请{}"),
    "reaching": ("reaching {}", "到达高度{}"),
    "passing fix": ("passing {}", "过{}"),
    "established": ("established", "已建立航向道"),
    "final": ("on final", "五边"),
    "airborne": ("airborne", "已离地"),
    "ready": ("ready", "准备好了"),
    "vacated": ("runway vacated", "已脱离跑道"),
    "in_sight": ("in sight", "已看到"),
    "engine_failure": ("MAYDAY MAYDAY MAYDAY, engine failure", "MAYDAY MAYDAY MAYDAY，发动机失效"),
    "depressurisation": ("MAYDAY MAYDAY MAYDAY, cabin pressure lost", "MAYDAY MAYDAY MAYDAY，座舱失压"),
    "low_fuel": ("MAYDAY MAYDAY MAYDAY FUEL", "MAYDAY MAYDAY MAYDAY，燃油紧急"),
    "medical": ("PAN PAN, PAN PAN, PAN PAN, passenger seriously ill", "PAN PAN，PAN PAN，PAN PAN，机上有危重病人"),
    "priority": ("request priority to land", "申请优先落地"),
}
_NOTHING = Words("", "")


def phrase(name: str, language: Language, filling: Words = _NOTHING) -> Words:
    return filling.within(_PHRASES[name][language == "zh"])


def figure(value: float, language: Language, width: int = 1) -> Words:
    return spell(f"{round(value):0{width}d}", language)


def altitude(altitude_ft: float, language: Language, terms: Terms) -> Words:
    return say_value(level_at(altitude_ft, terms), language)


def reply(
    kind: Kind, parts: Iterable[Words], callsign: str, name: Words, language: Language, commands: list[Command]
) -> Reply:
    """A whole transmission, which ends with the callsign."""
    text, spoken = (form[:1].upper() + form[1:] for form in join([*parts, name], language))
    return Reply(kind=kind, callsign=callsign, text=text, spoken=spoken, commands=commands)
