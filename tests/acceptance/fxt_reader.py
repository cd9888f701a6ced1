"""Reads FXT from the format's table, independently of the parser under test.

It steps over a bad argument, but does not search for lost framing.
"""

import struct
import sys
from array import array
from collections import ChainMap
from collections.abc import Hashable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from timeline import Pointer, Thread, Value, decode_text

BIG_ENDIAN_MAGIC = bytes.fromhex("0016547846040010")
NANOSECONDS = 10**9
STAND_IN_PID = -1  # of a thread slot that was never defined
INLINE = 0x8000


class Kind(IntEnum):
    INSTANT = 0  # events have FXT's numbers; `extra` is their extra word
    COUNTER = auto()
    BEGIN = auto()
    END = auto()
    COMPLETE = auto()  # extra: the end time
    ASYNC_BEGIN = auto()
    ASYNC_INSTANT = auto()
    ASYNC_END = auto()
    FLOW_BEGIN = auto()
    FLOW_STEP = auto()
    FLOW_END = auto()
    LOG = auto()
    SWITCH = auto()  # thread: the incoming one, tid 0 if idle; extra: the CPU
    WAKEUP = auto()
    MODULE = auto()  # extra: its id
    MAPPING = auto()  # extra: the module's id; words: start, size, address in the module
    BACKTRACE = auto()  # words: the frames
    BLOB_EVENT = auto()
    BUFFER_FULL = auto()  # at the time of the last event; extra: the provider
    PERFETTO_BLOB = auto()
    PROCESS_NAME = auto()
    THREAD_NAME = auto()
    ANCHOR = auto()  # extra: the wall time at `time`


class Record(NamedTuple):
    kind: Kind
    time: int = 0
    thread: Thread = Thread(None, 0)
    category: str = ""
    name: str = ""
    args: tuple[tuple[str, Value], ...] = ()
    extra: int = 0
    words: tuple[int, ...] = ()
    payload: bytes = b""
    # What only other formats can say.
    track: Hashable = None  # on which an async event pairs, in place of its category and id
    flows: tuple[tuple[Kind, int], ...] = ()  # the flow events of this very slice, with their ids
    binds_next: bool = False  # a flow's end, to the next slice to begin
    ends_by_name: bool = False  # an end on a thread, as in every format but FXT
    frames: tuple[str, ...] = ()  # of a backtrace, by name


class Overrun(Exception):
    """A field lies past the stated size of its record or argument."""


def bits(word: int, first: int, last: int) -> int:
    return word >> first & (2 << last - first) - 1


def signed(value: int, width: int) -> int:
    return value - (value >> width - 1 << width)


class Provider:
    def __init__(self, fallback: "Provider | None" = None) -> None:
        self.strings: ChainMap[int, str] = fallback.strings.new_child() if fallback else ChainMap()
        self.threads: ChainMap[int, Thread] = (fallback.threads.new_child() if fallback
                                               else ChainMap())
        self.tick_rate: int = fallback.tick_rate if fallback else NANOSECONDS


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._words = array("Q", data)
        if data.startswith(BIG_ENDIAN_MAGIC) != (sys.byteorder == "big"):
            self._words.byteswap()
        self._at = self._limit = 0
        self._provider = self._before_any_provider = Provider()
        self._providers: dict[int, Provider] = {}
        self._last_time = 0

    def records(self) -> Iterator[Record]:
        by_type = {0: self._metadata, 1: self._initialization, 2: self._string_slot,
                   3: self._thread_slot, 4: self._event, 5: self._blob, 7: self._kernel_object,
                   8: self._scheduling, 9: self._log, 10: self._profiler, 15: self._large}
        start = 0
        while start < len(self._words):
            header = self._words[start]
            size = bits(header, 4, 35 if header & 15 == 15 else 15) if header else 1
            if not 0 < size <= len(self._words) - start:
                raise ValueError(f"framing is lost at offset {8 * start}")
            self._at, self._limit = start + 1, start + size
            if header & 15 in by_type and (record := by_type[header & 15](header)):
                self._last_time = record.time or self._last_time
                yield record
            start += size

    def _word(self) -> int:
        if self._at >= self._limit:
            raise Overrun(f"at offset {8 * self._at}")
        self._at += 1
        return self._words[self._at - 1]

    def _bytes(self, size: int) -> bytes:
        start = 8 * self._at
        self._at += (size + 7) // 8
        if self._at > self._limit:
            raise Overrun(f"at offset {start}")
        return self._data[start:start + size]

    def _text(self, ref: int) -> str:
        if ref & INLINE:
            return decode_text(self._bytes(ref - INLINE))
        try:
            return self._provider.strings[ref] if ref else ""
        except KeyError:
            return f"<string {ref}>"

    def _thread(self, ref: int) -> Thread:
        if not ref:
            return Thread(self._word(), self._word())
        try:
            return self._provider.threads[ref]
        except KeyError:
            return Thread(STAND_IN_PID, -ref)

    def _time(self) -> int:
        return self._word() * NANOSECONDS // self._provider.tick_rate

    def _args(self, count: int) -> tuple[tuple[str, Value], ...]:
        args = []
        record_limit = self._limit
        for _ in range(count):
            header = self._word()
            end = self._at - 1 + bits(header, 4, 15)
            if not self._at <= end <= record_limit:
                self._at = record_limit - 1  # all that can still be found is the extra word
                break
            self._limit = end
            try:
                args.append((self._text(bits(header, 16, 31)), self._value(header)))
            except (Overrun, NotImplementedError):
                pass  # a bad or unknown argument costs only itself
            self._at, self._limit = end, record_limit
        return tuple(args)

    def _value(self, header: int) -> Value:
        match header & 15:
            case 0: return None
            case 1: return signed(header >> 32, 32)
            case 2: return header >> 32
            case 3: return signed(self._word(), 64)
            case 4 | 8: return self._word()
            case 5: return float(struct.unpack("d", struct.pack("Q", self._word()))[0])
            case 6: return self._text(bits(header, 32, 47))
            case 7: return Pointer(self._word())
            case 9: return bool(bits(header, 32, 32))
            case 10: return self._bytes(header >> 32)
        raise NotImplementedError

    def _metadata(self, header: int) -> Record | None:
        kind, provider = bits(header, 16, 19), bits(header, 20, 51)
        if kind in (1, 2):
            self._provider = self._providers.setdefault(
                provider, Provider(self._before_any_provider))
        is_buffer_full = kind == 3 and bits(header, 52, 55) == 0
        return Record(Kind.BUFFER_FULL, self._last_time, extra=provider) if is_buffer_full else None

    def _initialization(self, header: int) -> Record | None:
        self._provider.tick_rate = self._word()
        has_anchor = bits(header, 4, 15) >= 4
        return Record(Kind.ANCHOR, self._time(), extra=self._word()) if has_anchor else None

    def _string_slot(self, header: int) -> Record | None:
        self._provider.strings[bits(header, 16, 30)] = self._text(INLINE | bits(header, 32, 46))
        return None

    def _thread_slot(self, header: int) -> Record | None:
        self._provider.threads[bits(header, 16, 23)] = self._thread(0)
        return None

    def _event(self, header: int) -> Record | None:
        if bits(header, 16, 19) > Kind.FLOW_END:
            return None
        kind = Kind(bits(header, 16, 19))
        time, thread = self._time(), self._thread(bits(header, 24, 31))
        category, name = self._text(bits(header, 32, 47)), self._text(header >> 48)
        args = self._args(bits(header, 20, 23))
        return Record(kind, time, thread, category, name, args, self._extra_word(kind))

    def _extra_word(self, kind: Kind) -> int:
        if kind in (Kind.BEGIN, Kind.END) or (kind == Kind.INSTANT and self._at == self._limit):
            return 0
        return self._time() if kind == Kind.COMPLETE else self._word()

    def _blob(self, header: int) -> Record | None:
        if bits(header, 48, 55) != 3:
            return None
        name = self._text(bits(header, 16, 31))
        return Record(Kind.PERFETTO_BLOB, name=name, payload=self._bytes(bits(header, 32, 46)))

    def _kernel_object(self, header: int) -> Record | None:
        object_id, name = self._word(), self._text(bits(header, 24, 39))
        process = dict(self._args(bits(header, 40, 43))).get("process")
        match bits(header, 16, 23):
            case 1:
                return Record(Kind.PROCESS_NAME, name=name, extra=object_id)
            case 2:
                thread = Thread(process if isinstance(process, int) else None, object_id)
                return Record(Kind.THREAD_NAME, thread=thread, name=name)
        return None

    def _scheduling(self, header: int) -> Record | None:
        match header >> 60:
            case 0:
                time, _ = self._time(), self._thread(bits(header, 28, 35))
                incoming = self._thread(bits(header, 36, 43))
                is_idle = incoming.pid == 0 and bits(header, 52, 59) == 0
                thread = Thread(None, 0) if is_idle else incoming
                return Record(Kind.SWITCH, time, thread, extra=bits(header, 16, 23))
            case 1:
                time, _, tid = self._time(), self._word(), self._word()
                return Record(Kind.SWITCH, time, Thread(None, tid), extra=bits(header, 20, 35))
            case 2:
                return Record(Kind.WAKEUP, self._time(), Thread(None, self._word()))
        return None

    def _log(self, header: int) -> Record | None:
        time, thread = self._time(), self._thread(bits(header, 32, 39))
        return Record(Kind.LOG, time, thread, name=self._text(INLINE | bits(header, 16, 30)))

    def _profiler(self, header: int) -> Record | None:
        kind, module = bits(header, 16, 19), bits(header, 28, 43)
        if kind > 2:
            return None
        time, thread = self._time(), self._thread(bits(header, 20, 27))
        if kind == 0:
            name = self._text(INLINE | bits(header, 44, 51))
            return Record(Kind.MODULE, time, thread, name=name, extra=module)
        words = tuple(self._word() for _ in range(3 if kind == 1 else bits(header, 28, 35)))
        if kind == 1:
            return Record(Kind.MAPPING, time, thread, extra=module, words=words)
        return Record(Kind.BACKTRACE, time, thread, words=words)

    def _large(self, header: int) -> Record | None:
        if bits(header, 36, 43) != 0:
            return None
        layout = self._word()
        category, name = self._text(bits(layout, 0, 15)), self._text(bits(layout, 16, 31))
        time, thread = self._time(), self._thread(bits(layout, 36, 43))
        args = self._args(bits(layout, 32, 35))
        return Record(Kind.BLOB_EVENT, time, thread, category, name, args)


def read_records(data: bytes) -> list[Record]:
    return list(Reader(data).records())
