"""Replies and calls once each and in order, from a stream that drops and repeats them. No sockets and no clock."""

from bridge.messages import Call, Heartbeat

WINDOW = 1000  # how far ahead messages are held; what is further is asked for again later


class Ordering:
    def __init__(self, exercise: str, from_seq: int | None = None) -> None:
        """Deliver from `from_seq`, or with None whatever follows the first heartbeat."""
        self._exercise = exercise
        self.next_seq = None if from_seq is None else max(from_seq, 1)
        self._latest = 0
        self._held: dict[int, Call] = {}
        self._beat: Heartbeat | None = None

    def beat(self, heartbeat: Heartbeat) -> None:
        if not heartbeat.run:  # the daemon is still loading, and has not read its counts
            return
        latest = heartbeat.seq.get(self._exercise, 0)
        if self.next_seq is None:
            self.next_seq = latest + 1
            self._held = {seq: call for seq, call in self._held.items() if seq > latest}
        elif self._beat is not None and heartbeat.run != self._beat.run:
            started = heartbeat.started_seq.get(self._exercise, 0)
            # The count starts again only on another recording, or on one that lost its end, as to a power cut.
            if heartbeat.recording_id != self._beat.recording_id or started < self.next_seq - 1:
                self.next_seq = started + 1
            self._held, self._latest = {}, 0
        self._latest = max(self._latest, latest)
        self._beat = heartbeat

    def add(self, call: Call) -> None:
        self._latest = max(self._latest, call.seq)
        if self.next_seq is None:
            if len(self._held) < WINDOW:
                self._held[call.seq] = call
        elif self.next_seq <= call.seq < self.next_seq + WINDOW:
            self._held[call.seq] = call

    def skip_to(self, seq: int) -> bool:
        """Give up on what is missing before `seq`. Says whether anything was."""
        if self.next_seq is None or self.next_seq >= seq or self.next_seq in self._held:
            return False
        self.next_seq = min([seq, *self._held])
        return True

    def pop(self) -> Call | None:
        """The next in order, if it has come."""
        if self.next_seq not in self._held:
            return None
        self.next_seq += 1
        return self._held.pop(self.next_seq - 1)

    def gap(self) -> tuple[int, int] | None:
        """The first and last `seq` to ask for again, if the next in order is known to be missing."""
        if self.next_seq is None or self.next_seq > self._latest or self.next_seq in self._held:
            return None
        return self.next_seq, min([self._latest + 1, self.next_seq + WINDOW, *self._held]) - 1
