"""`pilotseat voice`: speech for the console and for simulators."""

import signal
import sys
import threading
from functools import partial
from typing import Annotated

import typer

from agent.cli._options import (
    AirlinesFile,
    ClientKeys,
    Config,
    DaemonIn,
    DaemonOut,
    Device,
    KeepAudio,
    Model,
    RecogniserName,
    Voices,
)
from agent.launch.children import end_with_parent
from bridge.voice import require_installed
from bridge.voice.settings import ENDPOINT, LISTENING, RECOGNISER

app = typer.Typer()


@app.command()
def voice(
    listen: Annotated[str, typer.Option(help="Where speech comes in and sound goes out.")] = ENDPOINT,
    recogniser: RecogniserName = RECOGNISER,
    voices: Voices = None,
    keep_audio: KeepAudio = False,
    device: Device = None,
    config: Config = None,
    inbound: DaemonIn = None,
    outbound: DaemonOut = None,
    keys: ClientKeys = None,
    airlines: AirlinesFile = None,
    model: Model = None,
    child: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Hear controllers and speak for the pilots. It attaches whenever the daemon is up."""
    if child:
        end_with_parent()
    require_installed()

    from agent.logs import configure_logs
    from agent.settings import load_settings
    from agent.voice.equipment import equipment
    from bridge.client import Client
    from bridge.errors import PilotseatError
    from bridge.voice.client import local_only
    from bridge.voice.models import usable_voices
    from bridge.voice.service import serve
    from bridge.wire.sockets import is_local

    settings = load_settings(config, inbound=inbound, outbound=outbound, airlines=airlines, model=model)
    endpoints = settings.client_endpoints
    local_only(listen)
    if keep_audio and not is_local(endpoints[1]):
        raise PilotseatError("--keep-audio needs the daemon on this machine, since sound is kept beside its recording")
    configure_logs(settings.log_level)
    files = usable_voices(voices, partial(print, file=sys.stderr))
    loaded, stop = equipment(settings, recogniser, files, device or "auto", keep_audio), threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    connect = partial(Client, *endpoints, keys=keys)
    serve(loaded, listen, connect, stop, partial(print, f"{LISTENING} {listen}", flush=True))
