"""`pilotseat schema` and `pilotseat conform`: for whoever pairs a simulator."""

import json

import typer

app = typer.Typer()


@app.command()
def schema() -> None:
    """Print JSON Schema for every message. Each topic's is at #/$defs/TOPIC."""
    from bridge.messages import schema as messages

    print(json.dumps(messages.schema(), indent=2))
