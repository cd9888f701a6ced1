"""Reads Chrome JSON as records, with exact times, independently of the parser under test.

It mends the usual untidy forms, but does not step over a broken event.
"""

import codecs
import json
import re
from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import Any

import strict_json
from fxt_reader import Kind, Record
from json_viewer import FTRACE_FIELD
from strict_json import JsonObject
from timeline import Thread, Value, decode_text

KINDS = {
    "B": Kind.BEGIN, "E": Kind.END, "X": Kind.COMPLETE, "C": Kind.COUNTER,
    **dict.fromkeys("iIRPNOD()", Kind.INSTANT),
    **dict.fromkeys("bS", Kind.ASYNC_BEGIN), **dict.fromkeys("nTp", Kind.ASYNC_INSTANT),
    **dict.fromkeys("eF", Kind.ASYNC_END),
    "s": Kind.FLOW_BEGIN, "t": Kind.FLOW_STEP, "f": Kind.FLOW_END,
}
OWN_FLOW_KINDS = {(False, True): Kind.FLOW_BEGIN, (True, True): Kind.FLOW_STEP,
                  (True, False): Kind.FLOW_END}  # by whether it comes in, and goes out
UNDRAWN_PHASES = frozenset("PNOD()")
SCOPES = "tpg"
FIRST_NAMED_ID = -2**62  # the numbers that stand for pids and tids which are names
FTRACE_LINE = re.compile(r".*\[(\d+)\] .*?(\d+\.\d+): (sched_switch|sched_wak\w+): (.*)")


def load(data: bytes) -> JsonObject:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16").encode()
    text = decode_text(data.removeprefix(codecs.BOM_UTF8))
    for mended in mendings(text):
        try:
            document = json.loads(mended, parse_float=Decimal, strict=False)
        except ValueError:
            continue
        return document if isinstance(document, dict) else {"traceEvents": document}
    raise ValueError("the JSON is broken")


def mendings(text: str) -> Iterator[str]:
    yield text
    unclosed = text.rstrip().removesuffix("]").rstrip().removesuffix(",")
    yield unclosed + "]"
    yield unclosed + "]}"
    yield "[" + ",".join(text.splitlines()) + "]"


def nanoseconds(microseconds: int | str | Decimal) -> int:
    return round(Decimal(microseconds) * 1000)


def value_of(value: Any) -> Value:
    """A nested value is kept as its text."""
    if isinstance(value, list | dict):
        return json.dumps(value, default=float)
    plain: Value = float(value) if isinstance(value, Decimal) else value
    return plain


def thread_times(event: JsonObject) -> dict[str, Value]:
    if "tts" not in event:
        return {}
    time = nanoseconds(event["tts"])
    if event["ph"] == "X" and "tdur" in event:
        return {"thread_time_ns": time, "thread_end_time_ns": time + nanoseconds(event["tdur"])}
    return {"thread_end_time_ns" if event["ph"] == "E" else "thread_time_ns": time}


def functions_from(number: int, nodes: dict[int, JsonObject]) -> Iterator[str]:
    while number in nodes and "parent" in nodes[number]:
        yield nodes[number]["callFrame"]["functionName"] or "(anonymous)"
        number = nodes[number]["parent"]
    if number not in nodes:
        yield f"<node {number}>"


class Reader:
    """Viewers of JSON draw nothing for some phases, and `only_drawn` leaves those out."""

    def __init__(self, document: JsonObject, only_drawn: bool) -> None:
        self._document = document
        self._only_drawn = only_drawn
        self._offset = strict_json.time_offset(document)
        self._numbers: dict[Hashable, int] = {}

    def records(self) -> Iterator[Record]:
        for event in self._document["traceEvents"]:
            if event["ph"] == "M":
                yield from self._names(event)
            elif not (self._only_drawn and event["ph"] in UNDRAWN_PHASES):
                yield self._event(event)
        if not self._only_drawn:
            yield from map(self._sample, self._document.get("samples", ()))
        system = self._document.get("systemTraceEvents", "")
        yield from self._ftrace(system) if isinstance(system, str) else self._fuchsia(system)
        for key, unit in (("baseTimeNanoseconds", 1), ("beginningOfTime", 1000)):
            if key in self._document:
                yield Record(Kind.ANCHOR, self._offset, extra=int(self._document[key]) * unit)

    def _number(self, *key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def _owner(self, written: int | str) -> int:
        if isinstance(written, int) or re.fullmatch(r"-?\d+", written):
            return int(written)
        return FIRST_NAMED_ID - self._number("owner", written)

    def _thread(self, event: JsonObject) -> Thread:
        return Thread(self._owner(event.get("pid", 0)), self._owner(event.get("tid", 0)))

    def _time(self, event: JsonObject) -> int:
        return nanoseconds(event["ts"]) + self._offset

    def _names(self, event: JsonObject) -> Iterator[Record]:
        thread = self._thread(event)
        if event["name"] == "process_name":
            yield Record(Kind.PROCESS_NAME, name=event["args"]["name"], extra=thread.pid or 0)
        elif event["name"] == "thread_name":
            yield Record(Kind.THREAD_NAME, thread=thread, name=event["args"]["name"])

    def _event(self, event: JsonObject) -> Record:
        kind, time = KINDS[event["ph"]], self._time(event)
        given = event.get("args", {})
        if kind == Kind.COUNTER:
            args: dict[str, Value] = {key: float(value) for key, value in given.items()}
        else:
            args = {key: value_of(value) for key, value in given.items()} | thread_times(event)
        own_flow = OWN_FLOW_KINDS.get((event.get("flow_in", False), event.get("flow_out", False)))
        return Record(kind, time, self._thread(event), event.get("cat", ""), event.get("name", ""),
                      tuple(args.items()), self._extra(event, kind, time),
                      flows=((own_flow, self._number(event["bind_id"])),) if own_flow else (),
                      binds_next=kind == Kind.FLOW_END and event.get("bp") != "e")

    def _extra(self, event: JsonObject, kind: Kind, time: int) -> int:
        if kind == Kind.COMPLETE:
            return time + nanoseconds(event.get("dur") or 0)
        if kind == Kind.INSTANT:
            return SCOPES.index(event.get("s", "t"))
        if kind >= Kind.FLOW_BEGIN:
            return self._number(self._id(event), event.get("cat"), event.get("name"))
        return self._number(self._id(event), event.get("scope"))

    @staticmethod
    def _id(event: JsonObject) -> Hashable:
        second = event.get("id2", {})
        if "local" in second:
            return event["pid"], second["local"]
        written: Hashable = second.get("global", event.get("id"))
        return written

    def _sample(self, sample: JsonObject) -> Record:
        frames, number = [], sample["sf"]
        while number is not None:
            frame = self._document["stackFrames"][str(number)]
            frames.append(frame["name"])
            number = frame.get("parent")
        return Record(Kind.BACKTRACE, self._time(sample), self._thread(sample),
                      frames=tuple(frames))

    def profile_samples(self) -> Iterator[Record]:
        """Those of V8's chunks, which only Perfetto output holds beside the chunks themselves."""
        profiles: dict[Hashable, list[JsonObject]] = {}
        for event in self._document["traceEvents"]:
            if event["ph"] == "P" and event["name"] in ("Profile", "ProfileChunk"):
                profiles.setdefault((event["pid"], event.get("id")), []).append(event)
        for events in profiles.values():
            events.sort(key=lambda event: (event["name"] != "Profile", event["ts"]))
            parts = [event.get("args", {}).get("data", {}) for event in events]
            trees = [part.get("cpuProfile", {}) for part in parts]
            nodes = {node["id"]: node for tree in trees for node in tree.get("nodes", ())}
            time = self._time(events[0])
            for part, tree in zip(parts, trees):
                for node, delta in zip(tree.get("samples", ()), part.get("timeDeltas", ())):
                    time += nanoseconds(delta)
                    yield Record(Kind.BACKTRACE, time, self._thread(events[0]),
                                 frames=tuple(functions_from(node, nodes)))

    def _ftrace(self, text: str) -> Iterator[Record]:
        for cpu, seconds, what, rest in FTRACE_LINE.findall(text):
            time = nanoseconds(Decimal(seconds) * 10**6) + self._offset
            fields = dict(FTRACE_FIELD.findall(rest))
            if what == "sched_switch":
                incoming = Thread(None, int(fields["next_pid"]))
                yield Record(Kind.SWITCH, time, incoming, extra=int(cpu))
            else:
                yield Record(Kind.WAKEUP, time, Thread(None, int(fields["pid"])))

    def _fuchsia(self, system: JsonObject) -> Iterator[Record]:
        for event in system["events"]:
            match event["ph"]:
                case "p":
                    yield Record(Kind.PROCESS_NAME, name=event["name"], extra=event["pid"])
                case "t":
                    yield Record(Kind.THREAD_NAME, thread=self._thread(event), name=event["name"])
                case "w":
                    yield Record(Kind.WAKEUP, self._time(event), Thread(None, event["tid"]))
                case "k":
                    incoming = event["in"]
                    is_idle = incoming["pid"] == 0 and incoming["prio"] == 0
                    thread = Thread(None, 0 if is_idle else incoming["tid"])
                    yield Record(Kind.SWITCH, self._time(event), thread, extra=event["cpu"])


def read_records(data: bytes, only_drawn: bool = False) -> list[Record]:
    return [record._replace(ends_by_name=True)
            for record in Reader(load(data), only_drawn).records()]
