"""`pilotseat status` and `pilotseat keys`: looking after a daemon."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import ClientKeys, Config, DaemonOut
from bridge.files.text import printable

app = typer.Typer()


@app.command()
def status(
    config: Config = None,
    outbound: DaemonOut = None,
    keys: ClientKeys = None,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to wait for a heartbeat.")] = 3.0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the heartbeat as JSON.")] = False,
) -> None:
    """Say how the daemon is. Exits 0 if it is well, 1 if it is not ready or has a warning, 2 if it is not there."""
    import zmq

    from bridge import messages
    from bridge.errors import PilotseatError
    from bridge.wire.keys import Keys
    from bridge.wire.sockets import DEFAULT_OUT, open_socket, reachable

    if config and not outbound:
        from agent.settings import load_settings

        outbound = load_settings(config).outbound
    outbound = reachable(outbound or DEFAULT_OUT)
    curve = Keys.of_client(keys) if keys else None
    with zmq.Context() as context, open_socket(context, zmq.SUB, outbound, keys=curve) as socket:
        socket.subscribe("heartbeat")
        if not socket.poll(timeout * 1000):
            raise PilotseatError(f"no heartbeat from {outbound} in {timeout:g} s: no daemon, or it wants other --keys")
        beat = messages.validate(*messages.decode(socket.recv_multipart()))
    assert isinstance(beat, messages.Heartbeat)
    if as_json:
        print(beat.model_dump_json(exclude={"exercise"}))
    elif not beat.ready:
        print("not ready: starting or stopping")
    else:
        print(f"ready, for {beat.uptime_s:.0f} s")
        print("model:", ", ".join(f"{name} {value}" for name, value in beat.model.items()))
        print("recording:" if beat.recording else "NOT recording:", printable(beat.recording_path))
        for name in beat.exercises:
            print(f"exercise {name!r}: seq {beat.seq[name]}")
        for warning in beat.warnings:
            print("warning:", printable(warning))
    raise typer.Exit(0 if beat.ready and not beat.warnings else 1)


@app.command("keys")
def make(
    folder: Annotated[Path, typer.Argument(help="The daemon's keys; made if missing.")],
    clients: Annotated[list[str], typer.Argument(help="A name for each client to let in.")],
) -> None:
    """Make the CURVE keys that a daemon needs on any address but loopback."""
    from bridge.wire.keys import ALLOWED, make_keys

    for path in make_keys(folder, clients):
        print(f"give {path} to {path.stem}")
    print(f"start the daemon with --keys {folder}; it lets in only the clients in {folder / ALLOWED}")
