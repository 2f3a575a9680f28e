"""A user's scenario, and the files that it calls, copied into a form that BlueSky 1.1.1 reads."""

import re
import shutil
import tempfile
import weakref
from pathlib import Path

from bridge.errors import PilotseatError
from bridge.files.text import read_text

MAX_FILES = 500
MAX_BYTES = 64 * 2**20  # each

_LINE = re.compile(r"(\s*\d+:\d+:[\d.]+\s*>)([^#]*)")
_ARGUMENT = re.compile(r"""\s*("[^"]*"|'[^']*'|[^\s,]*)\s*,?""")
_BARE_POINT = re.compile(r"(?<![^\s,])([-+]?\d+)\.(?![^\s,;])")  # "0.", which it cannot read as a heading
_CALL = re.compile(r"(?:^|(?<=[\s,]))(?:P?CALL|IC|OPEN|LOAD)(?=[\s,])", re.IGNORECASE)
_RESOLUTION = re.compile(r"RESO[\s,]+(?!OFF\b)\w+", re.IGNORECASE)
_PROSE = ("ECHO", "SCEN", "SCENARIO")
CREATES = re.compile(r"\b(CRE\w*|MCRE|P?CALL|IC|OPEN|LOAD)\b", re.IGNORECASE)


class Scenario:
    def __init__(self, path: Path) -> None:
        """BlueSky is to open `copy`. The copies last as long as this object."""
        self.notices: list[str] = []
        self.path, self._folder = path.resolve(), Path(tempfile.mkdtemp(prefix="pilotseat-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._copies: dict[Path, Path] = {}
        self._timed = 0
        self.copy = self._copy_of(self.path)
        done = 0
        while done < len(self._copies):  # each may call more
            self._write(*list(self._copies.items())[done])
            done += 1
        if not self._timed:
            raise PilotseatError(f"{path} has no line of the form 00:00:00.00>COMMAND")
        self.notices = list(dict.fromkeys(self.notices))

    def _copy_of(self, path: Path) -> Path:
        if len(self._copies) >= MAX_FILES and path not in self._copies:
            raise PilotseatError(f"{self.path} calls more than {MAX_FILES} files")
        return self._copies.setdefault(path, self._folder / f"{len(self._copies)}.scn")

    def _write(self, path: Path, copy: Path) -> None:
        lines = []
        for line in re.sub(r"\\[ \t]*\r?\n", " ", read_text(path, MAX_BYTES)).splitlines():
            if timed := _LINE.match(line):
                self._timed += 1
                commands = (self._mended(command.strip(), path) for command in timed[2].split(";"))
                # BlueSky takes a line of under ten characters for an empty one.
                lines += [f"{timed[1].strip():0>12}{command}" for command in commands if command]
            elif line.strip() and not line.lstrip().startswith("#"):
                self.notices.append(f"skipped in {path.name}, as it has no time: {line.strip()[:100]}")
        # BlueSky reads in the locale's encoding, which may lack some characters.
        copy.write_text("\n".join(lines) + "\n", errors="replace")

    def _mended(self, command: str, path: Path) -> str:
        name = re.split(r"[\s,]", command, maxsplit=1)[0].upper()
        if name in _PROSE:
            return command
        if resolution := _RESOLUTION.search(command):
            self.notices.append(f"{resolution[0]} is left out, since it would turn aircraft off their clearances")
            return ""
        if call := _CALL.search(command):
            return command[: call.end()] + " " + self._called(command[call.end() :].lstrip(" ,"), path, call[0])
        command = _BARE_POINT.sub(r"\1", command)
        if name in ("CRE", "CREATE", "MOVE") and "*" in command:  # the default, such as the runway's heading
            words = ["" if word == "*" else word for word in _ARGUMENT.findall(command)]
            return f"{words[0]} {','.join(words[1:]).rstrip(',')}"
        return command

    def _called(self, arguments: str, caller: Path, command: str) -> str:
        """With the copy in the place of the file, whose name may come after a callsign."""
        if command.upper() not in ("CALL", "PCALL"):
            found = self._find(arguments.strip("\"' "), caller)
            return str(self._copy_of(found)) if found else arguments
        for word in list(_ARGUMENT.finditer(arguments))[:2]:
            if found := self._find(word[1].strip("\"'"), caller):
                return f'{arguments[: word.start(1)]}"{self._copy_of(found)}"{arguments[word.end(1) :]}'
        return arguments

    def _find(self, name: str, caller: Path) -> Path | None:
        """Beside the caller, or from a folder above it, as BlueSky looks from its folder of scenarios."""
        wanted = Path(name.replace("\\", "/"))
        if wanted.name in ("", ".."):
            return None
        wanted = wanted if wanted.suffix.lower() == ".scn" else wanted.with_name(wanted.name + ".scn")
        folders = dict.fromkeys([caller.parent, self.path.parent, *caller.parents[:4], *self.path.parents[:4]])
        return next(filter(None, (_in_any_case(folder, wanted) for folder in folders)), None)


def _in_any_case(folder: Path, wanted: Path) -> Path | None:
    """Most scenarios are written on Windows, where the case of a name does not matter."""
    path = folder
    try:
        for part in wanted.parts:
            alike = (each for each in path.iterdir() if each.name.lower() == part.lower())
            path = path / part if (path / part).exists() else next(alike, path / part)
        return path.resolve() if path.is_file() else None
    except (OSError, ValueError):
        return None
