"""A controller's position in this process: BlueSky and its adapter, a daemon, and what every controller does."""

from agent.launch.spawn import in_thread
from agent.phraseology.callsigns import Airlines
from bridge.aviation.geometry import inside, moved
from bridge.bluesky.embedded import Embedded
from bridge.flying.adapter import TOPICS, Adapter
from bridge.flying.exercise import load_exercise
from bridge.messages import Call, Response, Traffic
from bridge.messages.controls import Pace

LOOK_S = 5
PATIENCE_S = 60
WORDS = {
    "check_in": ("radar contact", "雷达看到"),
    "request": ("negative", "不同意"),
    "distress": ("roger, say level", "收到，报告高度"),
    "contact": ("contact {}", "联系{}"),
}


class _Clocked(Embedded):
    time = 0.0

    def step(self):
        update = super().step()
        self.time = update.time
        return update


class Controller:
    """Does each duty once for each flight.

    `slips` map a callsign and a duty to the seconds that it is late by, or to None for never.
    `cues` are times, each with words to say or a control to send.
    """

    onward = "centre"

    def __init__(self, name, slips=(), cues=()):
        self.exercise = load_exercise(name)
        self.chart = self.exercise.chart
        self.time, self.traffic, self.done = 0, {}, {}
        self._slips, self._cues = dict(slips), sorted(cues, key=lambda cue: cue[0])
        self._due, self._calls, self._entered, self._airlines = {}, [], set(), Airlines()

    def work(self, record, minutes, listener):
        """The simulator waits while the controller speaks."""
        with (
            in_thread(record, listener=listener, scene_period_s=0) as daemon,
            daemon.client(topics=["echo.traffic"]) as self._client,
            daemon.client(topics=TOPICS) as wire,
        ):
            self._client.wait_ready()
            simulator = _Clocked()
            simulator.stack(["RESET"])
            simulator.update()
            adapter = Adapter(simulator, wire, self.exercise, Pace(pace=1000, until_s=LOOK_S))
            for goal_s in range(LOOK_S, round(60 * minutes) + 1, LOOK_S):
                self._client.control(simulator={"until_s": goal_s})
                while simulator.time < goal_s:
                    adapter.work()
                while self.time < goal_s:
                    self._take(self._client.receive(PATIENCE_S))
                self._client.control(wait=True)  # so that the picture's calls have come
                while message := self._client.receive(0):
                    self._take(message)
                self._think()

    def _take(self, message):
        if isinstance(message, Traffic):
            self.time, self.traffic = message.time, {one.callsign: one for one in message.aircraft}
        elif isinstance(message, Call) and not isinstance(message, Response):
            if message.frequency == self.chart.frequency:
                self._calls.append(message)
        elif message is None:
            raise TimeoutError("the traffic has stopped")

    def _think(self):
        while self._cues and self._cues[0][0] <= self.time:
            cue = self._cues.pop(0)[1]
            if isinstance(cue, str):
                self._say(cue)
            else:
                self._client.control(wait=True, **cue)
        self._calls = [call for call in self._calls if not self._answer(call)]
        for one in self.ours():
            here = one.lat, one.lon
            if inside(self.chart.sector, here):
                self._entered.add(one.callsign)
            leaving = not inside(self.chart.sector, moved(here, one.track_deg, one.groundspeed_kt / 60))
            if one.callsign in self._entered and leaving and self.is_outbound(one):
                self.hand_off(one, self.onward)
        self.control()

    def _answer(self, call):
        one = self.traffic.get(call.callsign)
        if one is None or call.type not in WORDS:
            return True
        self.done.pop((one.callsign, call.type), None)
        return self.tell(one, call.type, WORDS[call.type])

    def _say(self, text):
        return self._client.ask(text, frequency=self.chart.frequency)

    def ours(self):
        return [one for one in self.traffic.values() if one.frequency == self.chart.frequency]

    def tell(self, one, duty, words, *values):
        """`words` are in English and in Chinese. True once the duty is done."""
        key = one.callsign, duty
        slip = self._slips.get(key, 0)
        if key in self.done or slip is None:
            return key in self.done
        if self.time < self._due.setdefault(key, self.time + slip):
            return False
        settings = self.exercise.pilot_settings
        language = settings.languages.get(one.callsign, settings.language)
        said = words[language == "zh"].format(*values)
        self._say(f"{self._airlines.words(one, language).text}{', ' if language == 'en' else '，'}{said}")
        self.done[key] = self.time
        return True

    def hand_off(self, one, role):
        others = (each for each in self.chart.stations if each.frequency != self.chart.frequency)
        self.tell(one, "contact", WORDS["contact"], next(each.frequency for each in others if each.role == role))

    def is_outbound(self, one):
        return True

    def control(self):
        """The position's own work."""
        raise NotImplementedError
