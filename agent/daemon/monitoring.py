"""Logs and Prometheus metrics."""

import sys
import time
from collections import Counter as Tally
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, start_http_server

from bridge.errors import PilotseatError

QUIET_S = 10.0
LATENCY_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)

log = structlog.get_logger()


class _StandardError:
    """A log that cannot be written, as on a full disk, must not stop the pilot."""

    def __init__(self, *_: object) -> None:
        pass

    def msg(self, line: str) -> None:
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)

    debug = info = warning = error = exception = critical = msg


def configure_logs(level: str) -> None:
    """Lines for people on a terminal, and JSON anywhere else."""
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer()
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(ensure_ascii=False)
    )
    stamp = structlog.processors.TimeStamper(fmt="iso")
    structlog.configure(
        processors=[structlog.processors.add_log_level, stamp, structlog.processors.format_exc_info, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=_StandardError,
    )


class Throttle:
    """Logs each kind of warning at most once in `QUIET_S`, with how many there were, so that a flood fills no log."""

    def __init__(self) -> None:
        self._quiet_until: dict[str, float] = {}
        self._times: Tally[str] = Tally()

    def warn(self, kind: str, event: str, **facts: object) -> None:
        self._times[kind] += 1
        if time.monotonic() >= self._quiet_until.get(kind, 0.0):
            self._quiet_until[kind] = time.monotonic() + QUIET_S
            log.warning(event, times=self._times.pop(kind), **facts)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.received = Counter("pilotseat_received", "Messages taken in", ["topic"], registry=registry)
        self.replies = Counter("pilotseat_replies", "Instructions answered", ["kind"], registry=registry)
        self.errors = Counter("pilotseat_errors", "Messages refused", ["code"], registry=registry)
        self.latency = Histogram(
            "pilotseat_reply_seconds", "From an instruction to its reply", buckets=LATENCY_BUCKETS_S, registry=registry
        )
        self.exercises = Gauge("pilotseat_exercises", "Live exercises", registry=registry)
        self.queued = Gauge("pilotseat_queued", "Messages waiting", registry=registry)
        self.recording = Gauge("pilotseat_recording", "1 while messages are being stored", registry=registry)

    @contextmanager
    def served(self, port: int) -> Iterator[None]:
        try:
            server, _ = start_http_server(port, "127.0.0.1", self._registry)
        except OSError as error:
            raise PilotseatError(f"cannot serve metrics on port {port}: {error.strerror}") from None
        with server:
            try:
                yield
            finally:
                server.shutdown()
