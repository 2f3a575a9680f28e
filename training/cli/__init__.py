"""The `pilotseat-train` command. Each module here adds its subcommands through its own `app`."""

from agent.cli import run_commands


def main() -> None:
    run_commands(__name__, "Train and evaluate readback models, and build scene libraries.")
