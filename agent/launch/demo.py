"""A scripted controller, and a running account of what the pilots say and do."""

from rich.console import Console
from rich.text import Text

from agent.exercise import Run
from agent.pilot.wording import altitude
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command
from bridge.aviation.geometry import turn_to
from bridge.aviation.levels import Terms
from bridge.client import GIVE_UP_S, Client
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.flying.exercise import Cue, Exercise
from bridge.messages import Call, Error, Message, Note, Response, Scene, Status, Traffic
from bridge.traffic import Aircraft

TOPICS = ("echo.traffic", "instructor", "scene", "status")
SCENE_EVERY_S = 180  # and whenever the label changes
_STYLES = {"readback": "green", "answer": "green", "query": "yellow", "say_again": "yellow", "unable": "red"}


class Account:
    """Prints the exercise as it happens."""

    def __init__(self, console: Console, frequency: str | None) -> None:
        self.time = 0.0
        self.callsigns: set[str] = set()
        self._console, self._frequency = console, tuned(frequency)
        self._awaited: dict[tuple[str, str], Command] = {}  # by callsign and action
        self._scene: Scene | None = None

    def line(self, who: str, text: str, style: str = "") -> None:
        minutes, seconds = divmod(int(self.time), 60)
        clock = (f"{minutes:02d}:{seconds:02d}  ", "dim")
        self._console.print(
            Text.assemble(clock, (f"{who:<11}", f"bold {style}"), (printable(text), style)), soft_wrap=True
        )

    def take(self, message: Message) -> None:
        if isinstance(message, Traffic):
            self.time = message.time
            for aircraft in message.aircraft:
                self.callsigns.add(aircraft.callsign)
                self._watch(aircraft)
        elif isinstance(message, Call):
            who = message.kind.replace("_", " ") if isinstance(message, Response) else "call"
            elsewhere = f" (on {message.frequency})" if message.frequency not in (None, self._frequency) else ""
            silence = f"({message.callsign} acts without a word)" if message.type == "unheard" else "(nobody answers)"
            self.line(who, (message.text or silence) + elsewhere, _STYLES.get(message.kind, ""))
            self._awaited |= {(message.callsign or "", command.action): command for command in message.commands}
        elif isinstance(message, Note) and message.event not in ("settings", "trainee"):
            self.line("instructor", message.message, "magenta")
        elif isinstance(message, Scene):
            self._tag(message)
        elif isinstance(message, Error):
            raise PilotseatError(f"the daemon refused a step of the script: {message.message}")

    def _tag(self, scene: Scene) -> None:
        if self._scene is None or scene.label != self._scene.label or scene.time - self._scene.time >= SCENE_EVERY_S:
            self._scene = scene
            nearest = f"; most like {scene.similar[0]['id']}" if scene.similar else ""
            self.line("scene", scene.label + nearest, "blue")

    def _watch(self, aircraft: Aircraft) -> None:
        for action in ("level", "heading", "speed"):
            command = self._awaited.get((aircraft.callsign, action))
            if command and (state := _reached(command, aircraft)):
                del self._awaited[aircraft.callsign, action]
                self.line("BlueSky", f"{aircraft.callsign} is now {state}", "cyan")


def _reached(command: Command, aircraft: Aircraft) -> str | None:
    """What the simulator reports, once it is what was read back."""
    feet, heading, knots = aircraft.altitude_ft, aircraft.heading_deg, aircraft.airspeed_kt
    value = command.number
    if command.action == "level" and feet is not None and abs(feet - (command.feet or 0)) < 50:
        return f"at {altitude(feet, 'en', Terms.of(command)).text}"
    if command.action == "heading" and heading is not None and abs(turn_to(heading, value)) < 1:
        return f"on heading {heading or 360:03.0f}"
    if command.unit == "kt" and knots is not None and abs(knots - value) < 1:
        return f"at {knots:.0f} knots"
    return None


def play(exercise: Exercise, run: Run, console: Console, end_s: float) -> None:
    """Work through the script up to `end_s`. The simulator starts paused, and waits at each cue for its answer."""
    account = Account(console, exercise.chart.frequency)
    cues = sorted((cue for cue in exercise.script if cue.at_s <= end_s), key=lambda cue: cue.at_s)
    with run.daemon.client(topics=TOPICS) as client:
        for cue in (*cues, Cue(at_s=end_s)):
            client.control(simulator={"paused": False, "until_s": cue.at_s})
            while account.time < cue.at_s:
                run.check()
                if message := client.receive(0.2):
                    account.take(message)
            _give(cue, exercise, client, account)
    account.line("", f"{len(account.callsigns)} aircraft were in the exercise.", "dim italic")


def _give(cue: Cue, exercise: Exercise, client: Client, account: Account) -> None:
    _catch_up(client, account)
    if cue.remark:
        account.line("", cue.remark, "dim italic")
    if cue.control:
        client.control(**cue.control.model_dump(exclude_unset=True))
    if cue.say:
        account.line("controller", cue.say)
        client.ask(cue.say, frequency=exercise.chart.frequency)
    _catch_up(client, account)


def _catch_up(client: Client, account: Account) -> None:
    """Print all that the daemon has said so far. It answers in order, so a status asked for now comes last."""
    client.control(status=True)
    while (message := client.receive(GIVE_UP_S)) and not (isinstance(message, Status) and message.whole):
        account.take(message)
