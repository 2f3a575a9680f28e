"""`pilotseat schema` and `pilotseat conform`: for whoever pairs a simulator."""

import json
import signal
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import ClientKeys, Config, DaemonIn, DaemonOut
from bridge.files.text import printable

app = typer.Typer()


@app.command()
def schema() -> None:
    """Print JSON Schema for every message. Each topic's is at #/$defs/TOPIC."""
    from bridge.messages import schema as messages

    print(json.dumps(messages.schema(), indent=2))


@app.command()
def conform(
    config: Config = None,
    inbound: DaemonIn = None,
    outbound: DaemonOut = None,
    name: Annotated[str, typer.Option(help="The exercise that your simulator sends its traffic as.")] = "default",
    keys: ClientKeys = None,
    pace: Annotated[float, typer.Option(min=0.1, max=1000, help="Times real time, if the simulator obeys.")] = 20,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for traffic.")] = 60,
) -> None:
    """Give your simulator's aircraft a clearance of each kind, and say which they flew. Exits 1 if any was wrong.

    It uses the daemon that is running, or else starts one where your simulator expects it.
    """
    from agent.conform import TOPICS, Check
    from agent.launch.spawn import spawn
    from agent.settings import load_settings
    from bridge.client import Client
    from bridge.messages import RefusedError

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings, counts = load_settings(config, inbound=inbound, outbound=outbound), Counter[str]()
    with ExitStack() as held:
        client = held.enter_context(Client(*settings.client_endpoints, name, topics=TOPICS, keys=keys))
        with suppress(RefusedError):
            client.wait_ready(2)
        if client.heartbeat is None:
            print(f"Starting a daemon at {settings.inbound} and {settings.outbound}.", flush=True)
            record = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="pilotseat-")), "conform.db")
            more = settings.model_dump(include={"keys", "model", "device", "airlines"})
            held.enter_context(spawn(record, settings.inbound, settings.outbound, scene_period_s=0, **more))
        print(f"Waiting for the traffic of the exercise {name!r}.", flush=True)
        for verdict in held.enter_context(Check(client, pace, wait)).verdicts():
            counts[verdict.result] += 1
            print(printable(verdict), flush=True)
    print(", ".join(f"{counts[result]} {result}" for result in ("flown", "wrong", "not tried")))
    raise typer.Exit(0 if counts["flown"] and not counts["wrong"] else 1)
