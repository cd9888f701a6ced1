"""Decodes protobuf's wire format, strictly and without a schema."""

from __future__ import annotations

import struct

VARINT, FIXED64, LENGTH_DELIMITED, FIXED32 = 0, 1, 2, 5


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    value |= data[at] << shift
    if value >> 64:
        raise ValueError("a varint is wider than 64 bits")
    return value, at + 1


class Message:
    """Fields are kept by wire type, so one of the wrong type reads as absent, as in Perfetto."""

    __slots__ = ("_fields",)

    def __init__(self, data: bytes = b"") -> None:
        self._fields: dict[int, list[int | bytes]] = {}
        fields, size, at = self._fields, len(data), 0
        value: int | bytes
        while at < size:
            tag, short = data[at], data[at + 1]
            if (tag | short) & 0x80 or tag & 5:
                tag, at = read_varint(data, at)
                value, at = self._read_value(data, at, tag & 7)
            elif tag & LENGTH_DELIMITED:  # most tags, numbers and lengths take one byte
                value, at = data[at + 2:at + 2 + short], at + 2 + short
            else:
                value, at = short, at + 2
            fields.setdefault(tag, []).append(value)
        if at > size:
            raise ValueError("a field runs past the end of its message")

    @staticmethod
    def _read_value(data: bytes, at: int, wire_type: int) -> tuple[int | bytes, int]:
        if wire_type == VARINT:
            return read_varint(data, at)
        if wire_type == LENGTH_DELIMITED:
            size, at = read_varint(data, at)
            return data[at:at + size], at + size
        size = {FIXED64: 8, FIXED32: 4}[wire_type]
        return int.from_bytes(data[at:at + size], "little"), at + size

    def has(self, number: int, wire_type: int = LENGTH_DELIMITED) -> bool:
        return number << 3 | wire_type in self._fields

    def integers(self, number: int, wire_type: int = VARINT) -> list[int]:
        return [v for v in self._fields.get(number << 3 | wire_type, ()) if isinstance(v, int)]

    def integer(self, number: int, default: int = 0) -> int:
        value = self._fields.get(number << 3 | VARINT, (default,))[-1]
        assert isinstance(value, int)
        return value

    def packed(self, number: int) -> list[int]:
        values, data, at = [], b"".join(self.blobs(number)), 0
        while at < len(data):
            value, at = read_varint(data, at)
            values.append(value)
        return values

    def signed(self, number: int) -> int:
        value = self.integer(number)
        return value - (value >> 63 << 64)

    def double(self, number: int) -> float:
        return float(struct.unpack("d", struct.pack("Q", self.integers(number, FIXED64)[-1]))[0])

    def blobs(self, number: int) -> list[bytes]:
        values = self._fields.get(number << 3 | LENGTH_DELIMITED, ())
        return [value for value in values if isinstance(value, bytes)]

    def text(self, number: int) -> str:
        return self.blobs(number)[-1].decode() if self.has(number) else ""

    def messages(self, number: int) -> list[Message]:
        return [Message(blob) for blob in self.blobs(number)]

    def message(self, number: int) -> Message:
        return Message(b"".join(self.blobs(number)))
