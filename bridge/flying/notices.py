"""How the instructor is told of a cockpit's events."""

from typing import NamedTuple, assert_never

from bridge.aviation.commands import Command
from bridge.flying import events


class Notice(NamedTuple):
    english: str
    chinese: str | None = None  # None for a simulator's own words


_GO_AROUND: dict[events.GoAroundReason, tuple[str, str]] = {
    "not_cleared_for_approach": ("not cleared for the approach", "没有进近许可"),
    "landing_cancelled": ("its landing clearance was cancelled", "落地许可已取消"),
    "no_landing_clearance": ("it has no landing clearance", "没有落地许可"),
    "too_high": ("too high", "高度过高"),
    "too_fast": ("too fast", "速度过大"),
    "runway_occupied": ("the runway is occupied", "跑道被占用"),
}
_REFUSALS: dict[events.Refusal, tuple[str, str]] = {
    "not_flown": ("it is read back, but not simulated", "已复诵，但不作模拟"),
    "not_in_simulator": ("it is not in the simulator", "该机不在模拟机中"),
    "unknown_condition": ("the simulator cannot tell when ({})", "模拟机无法判断执行时机（{}）"),
    "follows_unflown": ("it follows something that is not flown", "它的前一项指令不执行"),
    "unknown_fix": ("the fix {} is not on the chart", "航图上没有定位点 {}"),
    "unknown_runway": ("the runway is not on the chart", "航图上没有这条跑道"),
    "unknown_procedure": ("the chart has no such procedure for it", "航图上没有适用于该机的这一程序"),
    "unknown_airway": ("the airway is not on the chart", "航图上没有这条航路"),
    "bad_route": ("{}", "航路有误（{}）"),
    "other_runway": ("it is not for runway {}", "不适用于跑道 {}"),
    "no_restrictions": ("no published level lies ahead", "前方没有公布的高度限制"),
    "no_missed_approach": ("none is published", "没有公布的复飞程序"),
    "not_on_route": ("{} is not on its route", "{} 不在该机的航路上"),
    "not_holding": ("it is not holding", "该机没有在等待"),
    "not_in_circuit": ("it is not in the circuit", "该机不在起落航线上"),
    "not_on_approach": ("it is not on an approach", "该机没有在进近"),
    "not_on_ground": ("it is not waiting at the runway", "该机没有在跑道旁等待"),
    "too_late": ("it is too late", "已来不及"),
}
_AXES_ZH: dict[events.Axis, str] = {"heading": "航向", "level": "高度", "speed": "速度", "time": "时间"}


def notice(event: events.Event) -> Notice | None:
    """None for what is routine, and would only bury the rest."""
    words = _words(event)
    return words and Notice(*(f"{event.callsign} {each}" for each in words))


def _instruction(command: Command, name: str) -> str:
    if command.traits.value == "echo":
        return str(command.value or name)
    return f"{name} {command.value}" if command.traits.value in ("words", "fix") and command.value else name


def _words(event: events.Event) -> tuple[str, str] | None:
    match event:
        case events.Refused(_, command, reason, name):
            english, chinese = (each.format(name) for each in _REFUSALS[reason])
            return (
                f'does not fly "{_instruction(command, command.action.replace("_", " "))}": {english}',
                f"不执行“{_instruction(command, command.traits.chinese)}”：{chinese}",
            )
        case events.Completed() | events.Cleared() | events.Vacated():
            return None
        case events.WentAround(_, reason):
            english, chinese = _GO_AROUND[reason]
            return f"goes around: {english}", f"复飞：{chinese}"
        case events.Landed():
            return "has landed", "已落地"
        case events.TooFastOnFinal(_, speed_kt):
            return f"is too fast on final, at {speed_kt} kt", f"五边速度过大，为 {speed_kt} 节"
        case events.WillNotIntercept(_, runway):
            return (
                f"will not intercept the final approach to runway {runway} on this heading",
                f"按当前航向无法切入跑道 {runway} 的五边",
            )
        case events.WillNotMeet(_, axis, fix):
            return (
                f"will not meet the {axis} restriction" + (f" at {fix}" if fix else ""),
                "无法满足" + (f" {fix} 的" if fix else "") + f"{_AXES_ZH[axis]}限制",
            )
        case events.WillNotPass(_, fix, command):
            return (
                f"is not on its way to {fix}, so its {command.traits.english} has to wait",
                f"没有飞向 {fix}，“{command.traits.chinese}”暂不执行",
            )
        case events.EnteredHold(_, fix):
            return f"holds at {fix}, as its procedure says", f"按程序在 {fix} 等待"
        case events.SlowedForLimit():
            return (
                "slows from its assigned speed to 250 kt, to descend below 10,000 ft",
                "为下降到 10,000 英尺以下，从指令速度减到 250 节",
            )
        case events.WaitsForRunway(_, occupant):
            return f"waits, as {occupant} is on the runway", f"因 {occupant} 在跑道上而等待"
        case events.StoppedShort(_, altitude_ft):
            return (
                f"stopped at {altitude_ft} ft: the simulator will not fly the cleared level",
                f"停在 {altitude_ft} 英尺：模拟机飞不到指令高度",
            )
        case events.Strayed(_, axis):
            return (
                f"has been taken off its cleared {axis} by something else in the simulator",
                f"被模拟机中的其他操作带离了指令{_AXES_ZH[axis]}",
            )
        case _:
            assert_never(event)
