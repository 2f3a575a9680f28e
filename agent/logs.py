"""Logs: lines for people on a terminal, and JSON anywhere else."""

import sys
import time
from collections import Counter
from contextlib import suppress

import structlog

QUIET_S = 10.0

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
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(repr_native_str=True)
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
        self._times: Counter[str] = Counter()
        self._held: dict[str, tuple[str, dict[str, object]]] = {}

    def warn(self, kind: str, event: str, **facts: object) -> None:
        self._times[kind] += 1
        if time.monotonic() >= self._quiet_until.get(kind, 0.0):
            self._quiet_until[kind] = time.monotonic() + QUIET_S
            log.warning(event, times=self._times.pop(kind), **facts)
            self._held.pop(kind, None)
        else:
            self._held[kind] = event, facts

    def release(self, *, all_of_them: bool = False) -> None:
        """Log the last of each kind that was held back, with their count, once its quiet is over."""
        for kind in [kind for kind in self._held if all_of_them or time.monotonic() >= self._quiet_until[kind]]:
            self._times[kind] -= 1
            self._quiet_until[kind] = 0.0
            event, facts = self._held[kind]
            self.warn(kind, event, **facts)
