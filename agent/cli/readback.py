"""`pilotseat readback`: replies to single instructions, with no daemon."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli._options import AirlinesFile, Device, Model, RecogniserName
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.voice.settings import RECOGNISER

if TYPE_CHECKING:
    from agent.readback.listener import Listener
    from agent.voice.requests import SpokenRequests

app = typer.Typer()


@app.command()
def readback(
    text: Annotated[str | None, typer.Argument(help="The controller's words, with the callsign.")] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Read a JSON request a line; write a reply a line.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole reply, with its commands.")] = False,
    model: Model = None,
    device: Device = None,
    airlines: AirlinesFile = None,
    recogniser: RecogniserName = RECOGNISER,
) -> None:
    """Print the pilot's reply to one instruction."""
    if jsonl == (text is not None):
        raise PilotseatError("give either an instruction or --jsonl")

    from agent.logs import configure_logs
    from agent.readback.listener import Listener
    from agent.request import parse_request, reply_to
    from agent.voice.requests import SpokenRequests

    configure_logs("warning")
    listener = Listener(model, device or ("auto" if jsonl else "cpu"), airlines)  # a GPU takes seconds to get ready
    if text is None:
        raise typer.Exit(_serve_lines(listener, SpokenRequests(listener, recogniser, device or "auto")))
    reply = reply_to(parse_request({"text": text}), listener)
    if as_json:
        print(reply.model_dump_json())
    else:
        said = [printable(each.text) for each in (reply, *reply.calls) if each.kind != "silence"]
        print("\n".join(said) or "(silence: no aircraft was addressed)")


def _serve_lines(listener: "Listener", spoken: "SpokenRequests") -> int:
    """A bad line gets a line with `error`, so that the replies stay in step, and makes the exit status 1."""
    import json

    from agent.request import parse_request, reply_to
    from bridge.messages import MAX_MESSAGE_BYTES

    status = number = 0
    while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES + 1):
        number += 1
        try:
            if len(line) > MAX_MESSAGE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = sys.stdin.buffer.readline(MAX_MESSAGE_BYTES)
                raise PilotseatError(f"a request has at most {MAX_MESSAGE_BYTES} bytes")
            if not line.strip():
                continue
            request = parse_request(line.removeprefix(b"\xef\xbb\xbf"))
            answer = (spoken.reply_to(request) if request.audio else reply_to(request, listener)).model_dump_json()
        except PilotseatError as error:
            print(f"error: line {number}: {printable(error)}", file=sys.stderr)
            answer, status = json.dumps({"error": f"line {number}: {error}"}), 1
        sys.stdout.buffer.write(answer.encode() + b"\n")
        sys.stdout.buffer.flush()
    return status
