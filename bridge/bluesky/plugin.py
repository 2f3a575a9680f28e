"""Talk to pilotseat's pilots from BlueSky's console: ATC <instruction>."""

# BlueSky loads a copy of this file, perhaps in another environment, so it imports nothing of pilotseat's.
import html

import bluesky as bs
from bluesky import stack
from bluesky.tools.aero import fpm, ft

_EVERYONE = b"*"


def atc(text: str) -> None:
    bs.net.send("ATC", text, to_group=_EVERYONE)


def readback(utf8_hex: str) -> None:
    # In hex on the stack, where a semicolon would start a command; escaped here, as the console renders HTML.
    stack.echo(html.escape(bytes.fromhex(utf8_hex).decode()), to_group=_EVERYONE)


def envelope(index: int, ceiling_ft: float, max_mach: float, max_rate_fpm: float) -> None:
    # OpenAP's limits are those of everyday flights, and BlueSky clips to them in silence.
    limits = {"hmax": ceiling_ft * ft, "mmo": max_mach, "vsmax": max_rate_fpm * fpm}
    limits |= dict.fromkeys(("vminto", "vminic", "vminer", "vminap"), 0)
    limits |= dict.fromkeys(("vmaxic", "vmaxer", "vmaxap"), 350)  # metres a second: the pilot keeps the real limit
    for name, value in limits.items():
        if hasattr(bs.traf.perf, name):
            getattr(bs.traf.perf, name)[index] = value


def init_plugin() -> tuple[dict[str, str], dict[str, list[object]]]:
    config = {"plugin_name": "PILOTSEAT", "plugin_type": "sim"}
    commands = {
        "ATC": ["ATC instruction", "string", atc, "Speak to the pilots"],
        "READBACK": ["READBACK hex", "word", readback, "Show a pilot's words (sent by pilotseat)"],
        "ENVELOPE": [
            "ENVELOPE acid,ceiling,mach,rate",
            "acid,float,float,float",
            envelope,
            "Let an aircraft fly all that its pilot accepts (sent by pilotseat)",
        ],
    }
    return config, commands
