"""Every message of the wire. docs/protocol.md describes them."""

from bridge.messages.base import DEFAULT_EXERCISE, MAX_MESSAGE_BYTES, MAX_NAME, MAX_TEXT, Fields, Message, RefusedError
from bridge.messages.codec import check_frames, decode, encode, pack, peek, unpack
from bridge.messages.controls import Control
from bridge.messages.topics import (
    HEARTBEAT_S,
    TOPICS,
    Ack,
    Call,
    Error,
    Heartbeat,
    Instruction,
    Note,
    Resend,
    Reset,
    Response,
    Scene,
    Status,
    Traffic,
    validate,
)

__all__ = [
    "DEFAULT_EXERCISE",
    "HEARTBEAT_S",
    "MAX_MESSAGE_BYTES",
    "MAX_NAME",
    "MAX_TEXT",
    "TOPICS",
    "Ack",
    "Call",
    "Control",
    "Error",
    "Fields",
    "Heartbeat",
    "Instruction",
    "Message",
    "Note",
    "RefusedError",
    "Resend",
    "Reset",
    "Response",
    "Scene",
    "Status",
    "Traffic",
    "check_frames",
    "decode",
    "encode",
    "pack",
    "peek",
    "unpack",
    "validate",
]
