"""A message's fields to and from its two frames."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import msgpack
from pydantic import BaseModel

from bridge.messages.base import DEFAULT_EXERCISE, MAX_CONTAINERS, MAX_FIELDS, MAX_NAME, VERSION, Fields, RefusedError
from bridge.traffic import Aircraft


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=isinstance(value, Aircraft))
    raise TypeError(f"a {type(value).__name__} cannot be sent")


def pack(fields: Mapping[str, Any]) -> bytes:
    """A message's second frame. Values may be pydantic models, such as `Aircraft`."""
    body: bytes = msgpack.packb({"v": VERSION, **fields}, default=_plain)
    return body


def unpack(body: bytes) -> Fields:
    """The fields of a message's second frame, without `v`."""
    containers = itertools.count(1)

    def counted(container: object) -> object:
        if next(containers) > MAX_CONTAINERS:
            raise RefusedError("too_large", f"a message has at most {MAX_CONTAINERS} lists and maps")
        return container

    hook = counted if len(body) > MAX_CONTAINERS else None
    try:
        fields = msgpack.unpackb(body, max_bin_len=0, max_ext_len=0, list_hook=hook, object_hook=hook)
    except ValueError as error:
        cause = str(error) or type(error).__name__
        raise RefusedError("bad_message", f"the body is not msgpack of plain values: {cause}") from None
    if not isinstance(fields, dict):
        raise RefusedError("bad_message", f"the body must be a map, not a {type(fields).__name__}")
    if len(fields) > MAX_FIELDS:
        raise RefusedError("too_large", f"a message has at most {MAX_FIELDS} fields, not {len(fields)}")
    version = fields.pop("v", None)
    if type(version) is not int or version != VERSION:
        said = f"is {version}" if isinstance(version, int) else "is missing or not a whole number"
        raise RefusedError("bad_version", f"v {said}; this is version {VERSION} of the protocol")
    if fields.get("exercise") is None:
        fields["exercise"] = DEFAULT_EXERCISE
    return fields


def peek(body: bytes) -> tuple[str, str | None]:
    """A body's exercise and id, as far as they can be made out, without the cost of building the rest."""
    found: dict[str, str] = {}
    reader = msgpack.Unpacker(max_buffer_size=len(body) + 1, max_array_len=0, max_map_len=0)
    reader.feed(body)
    try:
        for _ in range(min(reader.read_map_header(), MAX_FIELDS)):
            key = reader.unpack()
            if key not in ("exercise", "id"):
                reader.skip()
            elif isinstance(value := reader.unpack(), str) and 0 < len(value) <= MAX_NAME:
                found[key] = value
    except (ValueError, msgpack.OutOfData):
        pass
    return found.get("exercise", DEFAULT_EXERCISE), found.get("id")


def encode(topic: str, **fields: Any) -> list[bytes]:
    """The two frames of a message."""
    return [topic.encode(), pack(fields)]


def check_frames(frames: Sequence[bytes]) -> None:
    if len(frames) != 2:
        raise RefusedError(
            "bad_message",
            f"a message is two frames, the topic and the body, not {'one' if len(frames) < 2 else 'more'}",
        )


def decode(frames: Sequence[bytes]) -> tuple[str, Fields]:
    """The topic and the unchecked fields of a message's frames."""
    check_frames(frames)
    return frames[0].decode(errors="replace"), unpack(frames[1])
