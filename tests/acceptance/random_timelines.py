"""Makes untidy traces: many equal times, slices of no length, overlaps, strays and open begins.

Each slice and span has the argument `n`, by which it is known in any output.
"""

import itertools
import json
import random
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from fxt_reader import Kind, Record
from random_formats import JSON_PHASES
from timeline import Thread
from timeline_model import BEGINS, ENDS, FLOWS, FlowEvent, Model, Span, model_of, track_of
import fxt
import pftrace

PID = 10
GRID = 1000  # so that times are whole microseconds, and a move by 1 ns passes nothing
STEPS = (0, 0, 0, 2 * GRID, 2 * GRID, 4 * GRID)  # slices keep to even times
NAMES = "abc"
FLOW_IDS = (1, 2, 3)
EVENTS_ON_A_TRACK = 24
FLOW_EVENTS = 30


class Style(NamedTuple):
    complete_share: float  # for async spans, of those whose end is written next to their begin
    is_tidy: bool  # with no overlaps, so that most depths are known


STYLES = [Style(share, is_tidy) for share in (0.0, 0.4, 1.0) for is_tidy in (True, False)]
THREADS = {Thread(PID, 100 + number): style for number, style in enumerate(STYLES)}
THREAD_NAMES = {thread: f"worker{thread.tid}" for thread in THREADS}
ASYNC_TRACKS = dict(zip(itertools.product(("one", "two"), (1, 2, 3)), STYLES))

Run = list[Record]  # records that stay together in the file


class Generator:
    def __init__(self, seed: int, source: str) -> None:
        self._random = random.Random(seed)
        self._source = source
        self._numbers = itertools.count()

    def records(self) -> list[Record]:
        tracks = [self._track(Record(Kind.BEGIN, thread=thread), style)
                  for thread, style in THREADS.items()]
        tracks += [self._track(Record(Kind.ASYNC_BEGIN, thread=self._any_thread(),
                                      category=category, extra=span_id), style)
                   for (category, span_id), style in ASYNC_TRACKS.items()]
        turns = [turn for track in tracks for turn in [iter(track)] * len(track)]
        self._random.shuffle(turns)
        records = [record for turn in turns for record in next(turn)]
        return self._with_flows(records)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _any_thread(self) -> Thread:
        return self._random.choice(list(THREADS))

    def _track(self, blank: Record, style: Style) -> list[Run]:
        runs: list[Run] = []
        opened: list[tuple[Record, bool]] = []  # and whether it is to be written in one piece
        time = 2 * GRID
        for left in range(EVENTS_ON_A_TRACK, -1, -1):
            time += self._random.choice(STEPS)
            if self._chance(0.08) and not (style.is_tidy and opened):
                runs.append([self._end(blank._replace(name="stray"), time)])
            elif left > len(opened) and (not opened or self._chance(0.5)):
                begin = blank._replace(time=time, name=self._random.choice(NAMES),
                                       args=(("n", next(self._numbers)),))
                opened.append((begin, self._chance(style.complete_share)))
                runs += [] if opened[-1][1] else [[begin]]
            elif opened and (left > 1 or self._chance(0.5)):
                is_innermost = style.is_tidy or self._chance(0.7)
                begin, is_whole = opened.pop(-1 if is_innermost else 0)
                runs.append(self._whole(begin, time) if is_whole else [self._end(begin, time)])
        for _ in range(0 if style.is_tidy else 3):
            late = runs.pop(self._random.randrange(len(runs)))
            runs.insert(self._random.randint(0, len(runs)), late)
        return runs

    def _end(self, begin: Record, time: int) -> Record:
        is_async = begin.kind == Kind.ASYNC_BEGIN
        return begin._replace(kind=Kind.ASYNC_END if is_async else Kind.END, time=time, args=(),
                              thread=self._any_thread() if is_async else begin.thread,
                              name="" if self._chance(0.3) else begin.name)

    def _whole(self, begin: Record, end: int) -> Run:
        if begin.kind == Kind.BEGIN and self._source != "pftrace":
            return [begin._replace(kind=Kind.COMPLETE, extra=end)]
        return [begin, self._end(begin, end)]

    def _with_flows(self, records: list[Record]) -> list[Record]:
        """Perfetto's are on a slice's begin. The others' lie beside some event of their thread."""
        for _ in range(FLOW_EVENTS):
            kinds = (Kind.BEGIN,) if self._source == "pftrace" else (Kind.BEGIN, Kind.END,
                                                                     Kind.COMPLETE)
            at = self._random.choice([at for at, r in enumerate(records) if r.kind in kinds])
            beside, flow = records[at], self._random.choice(FLOW_IDS)
            if self._source == "pftrace":
                kind = self._random.choice((Kind.FLOW_STEP, Kind.FLOW_STEP, Kind.FLOW_END))
                records[at] = beside._replace(flows=((kind, flow),))
                continue
            kind = self._random.choice(FLOWS)
            end = max(beside.time, beside.extra)
            time = self._random.choice((beside.time, beside.time + GRID, end))
            binds_next = self._source == "json" and kind == Kind.FLOW_END and self._chance(0.4)
            records.insert(at + self._random.randint(0, 1),
                           Record(kind, time, beside.thread, name="flow", extra=flow,
                                  binds_next=binds_next))
        return records


def is_told_by_time(chosen: Span, slices: list[Span], time: float) -> bool:
    """Whether it is the innermost slice at that time, or 1 ns to either side."""
    if chosen.duration == 0:
        return sum(span.times == chosen.times for span in slices) == 1
    time = max(time, chosen.begin.time)
    return any([span for span in slices if span.begin.time < near < span.end.time
                and not span.is_above(chosen)] == [chosen] for near in (time - 1, time + 1))


def begin_inside_out(twins: tuple[Span, Span]) -> bool:
    """Whether a named end closes the first of two begins ahead of the second. They are then written
    in the other order, and their flow events cannot keep theirs."""
    first, second = sorted(twins, key=lambda span: span.begin)
    return not (first.is_whole or second.is_whole) and second.begin < first.end < second.end


def doubtful_flow_events(model: Model, output: str) -> Iterator[FlowEvent]:
    """Those whose slice the rules leave open, and those that the output has no way to spell."""
    last: dict[int, FlowEvent] = {}
    for event in model.flow_events:
        time, slices = event.place.time, model.tracks[event.thread]
        before = last.get(event.flow)
        # On the edge of a slice, a move by 1 ns could swap two events of one flow.
        may_swap = before is not None and before.place.time == time and time % (2 * GRID) == 0
        if len(event.choices) != 1:
            yield event
        elif output == "fxt" and any(map(begin_inside_out, itertools.combinations(
                [span for span in slices if span.begin.time == time], 2))):
            yield event
        elif output == "json" and (may_swap or not is_told_by_time(event.choices[0], slices, time)):
            yield event
        else:
            last[event.flow] = event


def random_records(seed: int, source: str, output: str) -> list[Record]:
    """Only what the formats with these extensions can hold."""
    records = Generator(seed, source).records()
    doubtful = {event.place.position
                for event in doubtful_flow_events(model_of(records, source), output)}
    return [record._replace(flows=()) if position in doubtful else record
            for position, record in enumerate(records)
            if not (position in doubtful and record.kind in FLOWS)]


def as_fxt(records: list[Record]) -> bytes:
    blocks = [fxt.thread_name((PID, thread.tid), name) for thread, name in THREAD_NAMES.items()]
    blocks += [fxt.event(record.kind, record.time, (PID, record.thread.tid), record.category,
                         record.name, [fxt.int32(key, int(str(n))) for key, n in record.args],
                         [record.extra] if record.kind >= Kind.COMPLETE else [])
               for record in records]
    return fxt.encode([*fxt.preamble(), *blocks])


def json_event(record: Record) -> dict[str, object]:
    event: dict[str, object] = {"ph": JSON_PHASES[record.kind], "pid": PID,
                                "tid": record.thread.tid, "ts": record.time // GRID}
    optional = {"name": record.name, "cat": record.category, "args": dict(record.args),
                "id": record.kind > Kind.COMPLETE and record.extra,
                "bp": record.kind == Kind.FLOW_END and not record.binds_next and "e"}
    if record.kind == Kind.COMPLETE:
        event["dur"] = (record.extra - record.time) // GRID
    return event | {key: value for key, value in optional.items() if value}


def as_json(records: list[Record]) -> bytes:
    names = [{"ph": "M", "pid": PID, "tid": thread.tid, "name": "thread_name",
              "args": {"name": name}} for thread, name in THREAD_NAMES.items()]
    events = ",\n".join(map(json.dumps, [*names, *map(json_event, records)]))
    return f'{{"traceEvents": [\n{events}\n]}}'.encode()


def track_event(record: Record, uuid: int) -> bytes:
    fields = [pftrace.on(uuid)]
    fields += [pftrace.name(record.name)] if record.name else []
    fields += [pftrace.category(record.category)] if record.category else []
    fields += [pftrace.annotation(key, pftrace.number(4, int(str(n)))) for key, n in record.args]
    fields += [(pftrace.terminating_flow if kind == Kind.FLOW_END else pftrace.flow)(flow)
               for kind, flow in record.flows]
    kind = dict.fromkeys(BEGINS, pftrace.BEGIN) | dict.fromkeys(ENDS, pftrace.END)
    return pftrace.packet(pftrace.at(record.time), pftrace.event(kind[record.kind], *fields))


def as_pftrace(records: list[Record]) -> bytes:
    process = 1
    uuids: dict[Hashable, int] = dict(zip([*THREADS, *ASYNC_TRACKS], itertools.count(process + 1)))
    return b"".join([
        pftrace.process_track(process, PID, "app"),
        *(pftrace.thread_track(uuids[thread], PID, thread.tid, name)
          for thread, name in THREAD_NAMES.items()),
        *(pftrace.named_track(uuids[track], process, f"queue{uuids[track]}")
          for track in ASYNC_TRACKS),
        *(track_event(record, uuids[track_of(record)]) for record in records)])


WRITERS = {"fxt": as_fxt, "json": as_json, "pftrace": as_pftrace}
