"""Prometheus metrics."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, start_http_server

from bridge.errors import PilotseatError

LATENCY_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.received = cache(Counter("pilotseat_received", "Messages taken in", ["topic"], registry=registry).labels)
        self.replies = cache(Counter("pilotseat_replies", "Instructions answered", ["kind"], registry=registry).labels)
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
