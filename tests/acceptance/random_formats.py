"""Makes one random trace, and writes it in each format without the program under test."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from fxt_meaning import Meaning, meaning_of
from fxt_reader import Kind, Record, read_records
from random_trees import EVERY_STYLE, FIRST_TID, GRID, PID, ROOT_CELLS, random_trace
from timeline import Slice, Thread, Value
import fxt
import pftrace

STYLES = [style for style in EVERY_STYLE if not style.is_deep]
OTHER_PID, OTHER_TID = PID + 1, FIRST_TID + len(STYLES)
NAMES = ["plain", "caf\u00e9 \U0001f600", 'a "quoted" \\ word', "two\nlines\tand \x01", "</script>",
         "long " * 60]
JSON_PHASES = "iCBEXbnestf"  # in the order of the kinds


def random_args(generator: random.Random) -> list[fxt.Block]:
    every = [
        fxt.int64("signed", generator.randrange(-2**63, 2**63)),
        fxt.uint64("unsigned", generator.randrange(2**63, 2**64)),
        fxt.double("real", generator.random() * 10**generator.randint(-20, 20)),
        fxt.string("text", generator.choice(NAMES)),
        fxt.boolean("flag", generator.random() < 0.5),
    ]
    return generator.sample(every, generator.randint(0, len(every)))


def other_events(generator: random.Random, duration: int) -> Iterator[fxt.Block]:
    """In a process of their own: instants, counters, and async spans that nest and overlap."""
    thread = (OTHER_PID, OTHER_TID)
    yield fxt.process_name(OTHER_PID, generator.choice(NAMES))
    yield fxt.thread_name(thread, generator.choice(NAMES))
    for number, time in enumerate(range(GRID, duration, 4 * GRID)):
        yield fxt.instant(time, thread, generator.choice(NAMES), *random_args(generator),
                          category=generator.choice(("", "one", "one,two")))
        yield fxt.counter(time, thread, generator.choice(("heap", "queue")), generator.randrange(2),
                          fxt.int64("count", generator.randrange(-2**53, 2**53)),
                          fxt.double("share", generator.random()))
        times = sorted(time + GRID * generator.randrange(ROOT_CELLS) for _ in range(5))
        outer, inner = generator.sample(NAMES, 2)
        steps = [(fxt.async_begin, outer), (fxt.async_begin, inner), (fxt.async_instant, "step"),
                 (fxt.async_end, inner), (fxt.async_end, outer)]
        for at, (build, name) in zip(times, steps):
            args = random_args(generator) if build is fxt.async_begin else []
            yield build(at, thread, name, 2**64 - 1 - number, *args, category="spans")


def json_event(record: Record) -> str:
    """Times are put in as text, since `json` would pass them through a double."""
    pid, tid = record.thread
    if record.kind > Kind.FLOW_END:
        is_process = record.kind == Kind.PROCESS_NAME
        return json.dumps({"ph": "M", "name": "process_name" if is_process else "thread_name",
                           "pid": record.extra if is_process else pid, "tid": tid,
                           "args": {"name": record.name}})
    event = {"name": record.name, "cat": record.category, "pid": pid, "tid": tid,
             "args": dict(record.args), "ph": JSON_PHASES[record.kind]}
    times = f'"ts": {Decimal(record.time) / 1000}'
    if record.kind == Kind.COMPLETE:
        times += f', "dur": {Decimal(record.extra - record.time) / 1000}'
    elif record.kind > Kind.COMPLETE or record.kind == Kind.COUNTER:
        event["id"] = record.extra
    if record.kind == Kind.FLOW_END:
        event["bp"] = "e"
    return f"{json.dumps(event)[:-1]}, {times}}}"


def as_json(records: list[Record]) -> bytes:
    return ('{"traceEvents": [\n' + ",\n".join(map(json_event, records)) + "\n]}").encode()


def annotation(key: str, value: Value) -> bytes:
    if isinstance(value, bool):
        return pftrace.annotation(key, pftrace.number(2, value))
    if isinstance(value, int):
        return pftrace.annotation(key, pftrace.number(3 if value >= 2**63 else 4, value))
    if isinstance(value, float):
        return pftrace.annotation(key, pftrace.double(5, value))
    return pftrace.annotation(key, pftrace.text(6, str(value)))


def rows_of(slices: list[Slice]) -> list[list[tuple[Slice, int]]]:
    """Shares slices out so that each row nests, as begins and ends in the order to write them."""
    rows: list[list[tuple[Slice, int]]] = []
    stacks: list[list[Slice]] = []
    for item in sorted(slices, key=lambda item: (item.start, -item.end, item.depth or 0)):
        for row, stack in zip(rows, stacks):
            while stack and stack[-1].end <= item.start:
                row.append((stack.pop(), pftrace.END))
            if not stack or item.end <= stack[-1].end:
                break
        else:
            row, stack = [], []
            rows.append(row)
            stacks.append(stack)
        row.append((item, pftrace.BEGIN))
        stack.append(item)
    return [row + [(item, pftrace.END) for item in reversed(stack)]
            for row, stack in zip(rows, stacks)]


class PerfettoWriter:
    """Overlaps go on child tracks of their thread, and async spans on tracks of a process."""

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._last_uuid = 0
        self._flows: dict[Slice, list[bytes]] = defaultdict(list)
        for number, (source, target) in enumerate(meaning.arrows, 1):
            if source.start < target.start:
                self._flows[source].append(pftrace.flow(number))
                self._flows[target].append(pftrace.terminating_flow(number))

    def packets(self) -> Iterator[bytes]:
        meaning, process = self._meaning, self._new_uuid()
        yield pftrace.process_track(process, OTHER_PID, meaning.process_names[OTHER_PID])
        for thread, slices in meaning.slices_by_thread().items():
            yield from self._thread(thread, slices)
        yield from self._named_rows(process, rows_of([s for s in meaning.slices if not s.thread]))
        for series in meaning.counters.values():
            track = self._new_uuid()
            yield pftrace.counter_track(track, process, " ".join(series.label))
            for time, value in series.points:
                point = pftrace.event(pftrace.COUNTER, pftrace.on(track), pftrace.double(44, value))
                yield pftrace.packet(pftrace.at(time), point)

    def _new_uuid(self) -> int:
        self._last_uuid += 1
        return self._last_uuid

    def _thread(self, thread: Thread, slices: list[Slice]) -> Iterator[bytes]:
        track, (own_row, *others) = self._new_uuid(), rows_of(slices)
        name = self._meaning.thread_names[thread]
        yield pftrace.thread_track(track, thread.pid or 0, thread.tid, name)
        yield from self._row(track, own_row)
        yield from self._named_rows(track, others)

    def _named_rows(self, parent: int, rows: list[list[tuple[Slice, int]]]) -> Iterator[bytes]:
        for row in rows:
            track = self._new_uuid()
            yield pftrace.named_track(track, parent, "beside")
            yield from self._row(track, row)

    def _row(self, track: int, row: list[tuple[Slice, int]]) -> Iterator[bytes]:
        for item, kind in row:
            fields = [pftrace.on(track)]
            if kind == pftrace.BEGIN:
                fields += [pftrace.name(item.name), *self._flows[item],
                           *map(pftrace.category, filter(None, item.category.split(","))),
                           *(annotation(key, value) for key, value in item.args.items())]
            time = item.start if kind == pftrace.BEGIN else item.start + item.duration
            yield pftrace.packet(pftrace.at(time), pftrace.event(kind, *fields))


def random_files(seed: int, roots: int) -> dict[str, bytes]:
    """The same slices and counters under each extension."""
    others = other_events(random.Random(seed), roots * ROOT_CELLS * GRID)
    trace = random_trace(seed, STYLES, roots) + fxt.encode(others)
    return {"fxt": trace, "json": as_json(read_records(trace)),
            "pftrace": b"".join(PerfettoWriter(meaning_of(trace)).packets())}
