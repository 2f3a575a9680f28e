"""Go-arounds, and their causes."""

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Excuse
from bridge.messages import Fields

SAME_GO_AROUND_S = 30
_CONTROLLERS_DOING = ("no_landing_clearance", "not_cleared_for_approach", "too_high", "too_fast", "runway_occupied")


class GoArounds(Check):
    """To send an aircraft round is never a fault. To leave its crew no choice is."""

    def note(self, note: Fields) -> None:
        if note["event"] == "went_around":
            reason = note.get("reason")
            if reason in _CONTROLLERS_DOING:
                self._find(note["callsign"], reason, None)
            else:
                self._find(note["callsign"], "", "instructed" if reason == "landing_cancelled" else "crews_choice")

    def hear(self, exchange: Exchange) -> None:
        if any(each["action"] == "go_around" and not each.get("when") for each in exchange.said["commands"]):
            self._find(exchange.said["callsign"], "", "instructed" if exchange.heard else "crews_choice")

    def _find(self, callsign: str, form: str, excuse: Excuse | None) -> None:
        sky = self.sky
        earlier = [each.at_s for each in sky.findings if each.kind == "go_around" and each.callsigns == (callsign,)]
        if (flight := sky.flights.get(callsign)) and not (earlier and sky.now_s - earlier[-1] < SAME_GO_AROUND_S):
            sky.find("go_around", flight, form=form, excuse=excuse or ("emergency" if flight.emergencies else None))
