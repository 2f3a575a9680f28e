"""The `pilotseat` command. Each module here adds its subcommands through its own `app`.

A module imports what is slow to load inside its command, so that every other command starts quickly.
"""

import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

from bridge.errors import PilotseatError
from bridge.files.text import printable


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pilotseat {version('pilotseat')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def run_commands(package: str, summary: str) -> None:
    """Run the command line made of every module of `package`, turning a user's error into one line."""
    app = typer.Typer(help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if not module.name.startswith("_"):
            app.add_typer(importlib.import_module(f"{package}.{module.name}").app)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Chinese must not crash a terminal that cannot show it
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (PilotseatError, OSError) as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    run_commands(__name__, "A pseudo-pilot for air traffic controller training.")
