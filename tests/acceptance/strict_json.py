"""Parses JSON to the letter of RFC 8259, and keeps decimal fractions exact."""

import json
import re
from decimal import Decimal
from typing import Any, NoReturn

JsonObject = dict[str, Any]

SURROGATE_ESCAPE = re.compile(rb"(?<!\\)(\\\\)*\\u[dD][89a-fA-F]")


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def unique_keys(pairs: list[tuple[str, Any]]) -> JsonObject:
    result = dict(pairs)
    if len(result) != len(pairs):
        raise ValueError(f"an object repeats a key: {pairs}")
    return result


def parse(data: bytes) -> JsonObject:
    if b"\\u" in data and SURROGATE_ESCAPE.search(data):
        raise ValueError("Perfetto refuses surrogate escapes, even in pairs")
    document: JsonObject = json.loads(data.decode(), parse_float=Decimal,
                                      parse_constant=refuse_constant, object_pairs_hook=unique_keys)
    return document


def nanoseconds(microseconds: int | Decimal) -> int:
    exact = microseconds * 1000
    if exact != int(exact):
        raise ValueError(f"{microseconds} microseconds is no whole number of nanoseconds")
    return int(exact)


def time_offset(document: JsonObject) -> int:
    """What the writer subtracted from every time."""
    return int(document.get("metadata", {}).get("traceconv_time_offset_ns", 0))
