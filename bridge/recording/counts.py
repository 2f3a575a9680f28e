"""How far each exercise has counted while the disk is full, so that `seq` never goes back after a restart.

The file is given its room beforehand and then overwritten in place, which a full disk allows.
"""

from contextlib import suppress
from pathlib import Path

import msgpack
import zstandard

from bridge.recording.format import SEQ_SUFFIX

ROOM_BYTES = 2**16  # for thousands of exercises


class UnstoredCounts:
    def __init__(self, recording: Path, recording_id: str) -> None:
        self._path, self._id = Path(f"{recording.resolve()}{SEQ_SUFFIX}"), recording_id
        self.found: dict[str, int] = {}  # as the last run left them, until the daemon has taken them up
        with self._path.open("ab+") as file:
            file.seek(0)
            held = file.read()
            file.write(bytes(max(ROOM_BYTES - len(held), 0)))
        with suppress(zstandard.ZstdError):  # nothing was ever kept
            self.found = msgpack.unpackb(zstandard.decompress(held)).get(recording_id, {})
        self._kept = dict(self.found)

    def keep(self, unstored: dict[str, int]) -> None:
        """`unstored` is the latest `seq` of each exercise that the recording lacks."""
        if (counts := self._kept | unstored) != self._kept:
            self._kept = counts
            with suppress(OSError), self._path.open("rb+") as file:  # as on a file system that copies on writing
                file.write(zstandard.compress(msgpack.packb({self._id: counts})))

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
