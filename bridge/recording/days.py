"""A recording that is kept as a file a day: `NAME.db` as `NAME-2025-03-01.db` and so on."""

import glob
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from bridge.recording.format import is_recording
from bridge.recording.reader import Recording


def today() -> date:
    return date.today()


class Days:
    def __init__(self, record: Path) -> None:
        self.record = record
        # With a number if the day's name was taken.
        self._name = re.compile(rf"{re.escape(record.stem)}-(\d{{4}}-\d\d-\d\d)(?:-(\d+))?{re.escape(record.suffix)}")

    def path(self, day: date) -> Path:
        return self.record.with_stem(f"{self.record.stem}-{day}")

    def is_before(self, path: Path, day: date) -> bool:
        """Also true of a file with no day in its name."""
        return self._order(path)[0] < day.isoformat()

    def files(self, before: date = date.max) -> Iterator[Path]:
        """The newest first. A file that only has such a name, and was not made as one of these days, is not one."""
        named = self.record.parent.glob(f"{glob.escape(self.record.stem)}-*")
        for path in sorted(named, key=self._order, reverse=True):
            if self._name.fullmatch(path.name) and self.is_before(path, before) and is_recording(path):
                with Recording(path) as recording:
                    ours = recording.series == self.record.name
                if ours:
                    yield path

    def _order(self, path: Path) -> tuple[str, int]:
        named = self._name.fullmatch(path.name)
        return (named[1], int(named[2] or 1)) if named else ("", 0)
