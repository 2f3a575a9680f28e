"""The columns of a table of tracks or labels, from CSV, JSON, xlsx or Parquet, packed or not."""

import gzip
import math
import tempfile
import warnings
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet

from bridge.errors import PilotseatError
from bridge.files.tables import Delimited, Table, column_key, find_tables
from training.scenes.traces import is_json, read_json

BAD_GZIP = (EOFError, zlib.error, gzip.BadGzipFile)
# Flightradar24's granular rows run on past their header. In any other table that is a comma gone astray.
RAGGED = ("network_time",)
MAX_UNPACKED_BYTES = 16 * 2**30


def read_columns(
    path: Path,
    known: Collection[str],
    text: Collection[str],
    others: bool = False,
    aliases: Mapping[str, Collection[str]] = {},
) -> pd.DataFrame:
    """The `known` columns, and any `others`, of CSV, JSON, xlsx or Parquet. Those in `text` stay text."""

    def read(file: Path) -> pd.DataFrame:
        if is_json(file):
            return read_json(file, known)
        return pd.concat(_frame(table, text) for table in find_tables(file, known, aliases, math.inf))

    with path.open("rb") as file:
        magic = file.read(4)
    try:
        if magic == b"PAR1":
            names = {column_key(name): name for name in pyarrow.parquet.read_schema(path).names}
            for meant, spellings in aliases.items():
                if meant not in names and (found := [key for key in map(column_key, spellings) if key in names]):
                    names[meant] = names.pop(found[0])
            wanted = {key: name for key, name in names.items() if others or key in known}
            table = pyarrow.parquet.read_table(path, columns=list(wanted.values())).rename_columns(list(wanted))
            frame = table.to_pandas(ignore_metadata=True)
        elif magic[:2] == b"\x1f\x8b":
            with _unpacked(path) as unpacked:
                frame = read(unpacked)
        else:
            frame = read(path)
    except (pyarrow.ArrowException, pd.errors.ParserError, pd.errors.ParserWarning, *BAD_GZIP) as error:
        raise PilotseatError(f"{path} cannot be read: {str(error).strip()}") from error
    frame = frame[[name for name in frame if others or name in known]]
    for name in frame.columns.intersection(list(text)):
        frame[name] = frame[name].astype("string").str.strip().replace("", pd.NA)
    return frame.dropna(how="all").reset_index(drop=True)


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """An error about the unpacked copy names the user's file."""
    with tempfile.TemporaryDirectory() as scratch:
        with gzip.open(path) as packed, (unpacked := Path(scratch, path.stem)).open("wb") as plain:
            while plain.write(packed.read(2**20)):
                if plain.tell() > MAX_UNPACKED_BYTES:
                    raise PilotseatError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB; split it")
        try:
            yield unpacked
        except PilotseatError as error:
            raise type(error)(str(error).replace(str(unpacked), str(path))) from None


def _frame(table: Table, text: Collection[str]) -> pd.DataFrame:
    if not isinstance(table, Delimited):
        return pd.DataFrame([row for _, row in table.rows()], columns=table.columns, dtype="string").replace("", pd.NA)
    options = table.pandas_options()
    ragged = not set(RAGGED).isdisjoint(table.columns)
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        return pd.read_csv(
            table.path,
            **options,
            usecols=options["names"] if ragged else None,
            dtype=dict.fromkeys(text, "string"),
            keep_default_na=False,
            na_values={name: [""] if name in text else ["", "NaN", "nan", "NA"] for name in table.columns},
            low_memory=False,
            compression=None,
        )
