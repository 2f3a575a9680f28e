"""The `pilotseat-train` command. Each module here adds its subcommands through its own `app`."""

import sys

from agent.cli import run_commands


def main() -> None:
    try:
        run_commands(__name__, "Train and evaluate readback models, and build scene libraries.")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error.name} is not installed; in pilotseat's folder, run: pip install '.[train]'")
