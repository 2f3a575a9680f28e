"""Every message as JSON Schema, made from the types that the daemon checks and publishes."""

from typing import Any, get_args

from pydantic import TypeAdapter

from bridge.aviation.replies import CallType
from bridge.messages.base import VERSION, Fields
from bridge.messages.notes import InstructorNote
from bridge.messages.scenes import SceneTag
from bridge.messages.status import StatusFields
from bridge.messages.topics import TOPICS

DIALECT = "https://json-schema.org/draft/2020-12/schema"
# All that is published on a topic whose message type declares only some of it.
_PUBLISHED: dict[str, Any] = {"instructor": InstructorNote, "status": StatusFields, "scene": SceneTag}


def schema() -> Fields:
    """`$defs` has the second frame of each topic under the topic's name, and the types that they share."""
    types = [*((name, topic.message) for name, topic in TOPICS.items()), *_PUBLISHED.items()]
    references, shared = TypeAdapter.json_schemas([(each, "validation", TypeAdapter(each[1])) for each in types])
    definitions = shared["$defs"]
    for name in ("Call", "Response"):
        definitions[name]["properties"]["type"]["examples"] = list(get_args(CallType))
    for name, topic in TOPICS.items():
        definitions[topic.message.__name__]["properties"]["v"] = {"const": VERSION}
        parts = [references[each, "validation"] for each in types if each[0] == name]
        way = "To the daemon." if topic.way == "in" else "From the daemon."
        definitions[name] = {"description": way, "allOf": parts, "required": ["v"]}
    return {
        "$schema": DIALECT,
        "title": f"pilotseat's messages, version {VERSION}",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in TOPICS],
        "$defs": definitions,
    }
