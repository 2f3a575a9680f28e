"""The recordings that a page may open, and the parameters by which it names a part of one."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import Query

from bridge.console.live import DaemonAddress
from bridge.errors import PilotseatError
from bridge.messages import MAX_NAME
from bridge.recording import is_recording
from bridge.recording.format import SIDE_FILES

ExerciseName = Annotated[str, Query(min_length=1, max_length=MAX_NAME)]
RunNumber = Annotated[int | None, Query(ge=1)]
Elapsed = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class Recordings:
    """Those of one folder, and the daemon's own. A page can name no other file."""

    def __init__(self, folder: Path, daemon: DaemonAddress) -> None:
        self._folder, self._daemon = folder, daemon
        self._listed: dict[str, Path] = {}

    def names(self) -> list[str]:
        """The newest first."""
        paths = {path.resolve() for path in self._folder.glob("*") if not path.name.endswith(SIDE_FILES)}
        if live := self.live():
            paths.add(live.resolve())
        written_at = {}
        for path in paths:
            with suppress(OSError, PilotseatError):  # deleted meanwhile, or another user's
                if is_recording(path):
                    written_at[path] = (path == live, path.stat().st_mtime)
        folder = self._folder.resolve()
        newest_first = sorted(written_at, key=written_at.__getitem__, reverse=True)
        self._listed = {path.name if path.parent == folder else str(path): path for path in newest_first}
        return list(self._listed)

    def live(self) -> Path | None:
        """The daemon's own, if it is answering."""
        return self._daemon.recording(self._daemon.heartbeat())

    def path(self, name: str) -> Path:
        if name not in self._listed and name not in self.names():
            raise PilotseatError(f"there is no recording named {name!r} in {self._folder}")
        return self._listed[name]
