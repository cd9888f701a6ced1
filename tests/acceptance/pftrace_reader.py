"""Reads any producer's Perfetto trace as records, independently of the parser under test.

It takes sound input only. A slice on a track that is no thread's own is read as an async span.
"""

import json
import struct
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

import pftrace_viewer
from fxt_meaning import GLOBAL_SCOPE, PROCESS_SCOPE
from fxt_reader import Kind, Record
from json_reader import KINDS, OWN_FLOW_KINDS, UNDRAWN_PHASES
from pftrace_fields import (Annotation, Clock, Compact, Counter, CpuState, Event, EventType, Ftrace,
                            Interned, Legacy, OldNested, Owner, Packet, Sched, StackSample, Table,
                            TaskState, Track)
from pftrace_viewer import BOOTTIME, LOG_BODY_IID, SNAPSHOT_CLOCK, STATE_CLEARED
from protobuf import FIXED64, VARINT, Message
from timeline import Pointer, Thread, Value

FIRST_PRIVATE_CLOCK, PRIMARY_CLOCK = 64, 2
THREAD_TIME_COUNTER = 1
TASK_RUNNING = 3
OLD_DICTIONARY, OLD_ARRAY = 1, 2
FLOW_IN, FLOW_OUT = 1, 2
LEGACY_SCOPES = {1: GLOBAL_SCOPE, 2: PROCESS_SCOPE}
THREAD_KINDS = {EventType.BEGIN: Kind.BEGIN, EventType.END: Kind.END,
                EventType.INSTANT: Kind.INSTANT}
TRACK_KINDS = {EventType.BEGIN: Kind.ASYNC_BEGIN, EventType.END: Kind.ASYNC_END,
               EventType.INSTANT: Kind.ASYNC_INSTANT}

Snapshot = dict[int, int]  # what each clock read, in nanoseconds


def old_nested(value: Message) -> object:
    if value.integer(OldNested.KIND) == OLD_DICTIONARY:
        return {key.decode(): old_nested(entry)
                for key, entry in zip(value.blobs(OldNested.KEY), value.messages(OldNested.ENTRY))}
    if value.integer(OldNested.KIND) == OLD_ARRAY:
        return [old_nested(element) for element in value.messages(OldNested.ELEMENT)]
    if value.has(OldNested.INT, VARINT):
        return value.signed(OldNested.INT)
    if value.has(OldNested.DOUBLE, FIXED64):
        return value.double(OldNested.DOUBLE)
    if value.has(OldNested.BOOL, VARINT):
        return bool(value.integer(OldNested.BOOL))
    return value.text(OldNested.STRING)


@dataclass
class Sequence(pftrace_viewer.Sequence):
    snapshots: list[Snapshot] = field(default_factory=list)  # that have a private clock
    units: dict[int, int] = field(default_factory=dict)
    counter_totals: dict[int, float] = field(default_factory=dict)
    thread: Thread | None = None
    reference_time_us: int = 0

    def value(self, annotation: Message) -> Value:
        """A nested value is kept as JSON text."""
        tree = self._tree(annotation)
        if isinstance(tree, list | dict):
            return json.dumps(tree)
        assert tree is None or isinstance(tree, int | float | str)
        return tree

    def _tree(self, annotation: Message, is_inner: bool = False) -> object:
        if annotation.has(Annotation.ENTRY):
            return {self.argument(entry)[0]: self._tree(entry, True)
                    for entry in annotation.messages(Annotation.ENTRY)}
        if annotation.has(Annotation.ELEMENT):
            return [self._tree(item, True) for item in annotation.messages(Annotation.ELEMENT)]
        if annotation.has(Annotation.OLD_NESTED):
            return old_nested(annotation.message(Annotation.OLD_NESTED))
        if annotation.has(Annotation.JSON):
            return json.loads(annotation.text(Annotation.JSON))
        plain = super().value(annotation)
        return hex(plain) if is_inner and isinstance(plain, Pointer) else plain


class Reader:
    """Perfetto draws nothing for some legacy phases, and `only_drawn` leaves those out."""

    def __init__(self, only_drawn: bool) -> None:
        self._only_drawn = only_drawn
        self._sequences: dict[int, Sequence] = defaultdict(Sequence)
        self._tracks: dict[int, Message] = defaultdict(Message)
        self._snapshots: list[Snapshot] = []
        self._trace_clock = BOOTTIME
        self._running_tids: dict[int, int] = {}
        self._numbers: dict[Hashable, int] = {}

    def records(self, data: bytes) -> Iterator[Record]:
        for packet in Message(data).messages(1):
            if packet.has(Packet.DEFLATED):
                yield from self.records(zlib.decompress(packet.blobs(Packet.DEFLATED)[0]))
            else:
                yield from self._packet(packet, self._update_sequence(packet))

    def _update_sequence(self, packet: Message) -> Sequence:
        sequence = self._sequences[packet.integer(Packet.SEQUENCE)]
        if packet.integer(Packet.FLAGS) & STATE_CLEARED or packet.integer(Packet.OLD_STATE_CLEARED):
            sequence.defaults, sequence.interned, sequence.counter_totals = Message(), {}, {}
        if packet.has(Packet.DEFAULTS):
            sequence.defaults = packet.message(Packet.DEFAULTS)
        for interned in packet.messages(Packet.INTERNED):
            for table in Table:
                for entry in interned.messages(table):
                    sequence.interned.setdefault((table, entry.integer(Interned.IID)), entry)
        return sequence

    def _packet(self, packet: Message, sequence: Sequence) -> Iterator[Record]:
        if packet.has(Packet.CLOCK_SNAPSHOT):
            self._add_snapshot(packet.message(Packet.CLOCK_SNAPSHOT), sequence)
            return
        time = self._time(packet, sequence)
        if packet.has(Packet.TRACK_EVENT):
            yield from self._event(packet.message(Packet.TRACK_EVENT), sequence, time)
        elif packet.has(Packet.FTRACE):
            yield from scheduling(packet.message(Packet.FTRACE))
            yield from cpu_states(packet.message(Packet.FTRACE))
        elif packet.has(Packet.TASK_STATE):
            yield from self._task_state(packet.message(Packet.TASK_STATE), time)
        elif packet.has(Packet.STACK_SAMPLE):
            yield stack_sample(packet.message(Packet.STACK_SAMPLE), time)
        elif packet.has(Packet.TRACK_DESCRIPTOR):
            track = packet.message(Packet.TRACK_DESCRIPTOR)
            self._tracks[track.integer(Track.UUID)] = track
            yield from names(track.message(Track.PROCESS), track.message(Track.THREAD))
        elif packet.has(Packet.OLD_THREAD) or packet.has(Packet.OLD_PROCESS):
            owner = packet.message(Packet.OLD_THREAD)
            if packet.has(Packet.OLD_THREAD):
                sequence.thread = thread_of(owner)
                sequence.reference_time_us = owner.signed(Owner.REFERENCE_TIME_US)
            yield from names(packet.message(Packet.OLD_PROCESS), owner)

    def _task_state(self, change: Message, time: int) -> Iterator[Record]:
        cpu, tid = change.integer(TaskState.CPU), change.integer(TaskState.TID)
        starts_running = change.integer(TaskState.STATE) == TASK_RUNNING
        if starts_running or self._running_tids.get(cpu) == tid:
            self._running_tids[cpu] = tid if starts_running else 0
            yield Record(Kind.SWITCH, time, Thread(None, self._running_tids[cpu]), extra=cpu)

    def _add_snapshot(self, message: Message, sequence: Sequence) -> None:
        self._trace_clock = message.integer(PRIMARY_CLOCK, self._trace_clock)
        snapshot = {}
        for clock in message.messages(SNAPSHOT_CLOCK):
            number = clock.integer(Clock.ID)
            sequence.units[number] = clock.integer(Clock.UNIT, 1)
            snapshot[number] = clock.integer(Clock.TIMESTAMP) * sequence.units[number]
            if clock.integer(Clock.IS_INCREMENTAL):
                sequence.running_totals[number] = snapshot[number]
        sequence.snapshots.append(snapshot)
        self._snapshots.append(snapshot)

    def _time(self, packet: Message, sequence: Sequence) -> int:
        if not packet.has(Packet.TIMESTAMP, VARINT):
            return 0
        clock = packet.integer(Packet.CLOCK_ID, sequence.defaults.integer(Packet.CLOCK_ID))
        time = packet.signed(Packet.TIMESTAMP) * sequence.units.get(clock, 1)
        if clock in sequence.running_totals:
            time = sequence.running_totals[clock] = sequence.running_totals[clock] + time
        if clock >= FIRST_PRIVATE_CLOCK:
            snapshot = [each for each in sequence.snapshots if clock in each][-1]
            builtin = self._trace_clock if self._trace_clock in snapshot else min(snapshot)
            clock, time = builtin, time - snapshot[clock] + snapshot[builtin]
        return self._on_trace_clock(clock or self._trace_clock, time)

    def _on_trace_clock(self, clock: int, time: int) -> int:
        """By the last snapshot before that time, or else the first."""
        if clock == self._trace_clock:
            return time
        usable = [each for each in self._snapshots if clock in each and self._trace_clock in each]
        if not usable:
            return time
        snapshot = [usable[0], *(each for each in usable if each[clock] <= time)][-1]
        return time - snapshot[clock] + snapshot[self._trace_clock]

    def _event(self, event: Message, sequence: Sequence, time: int) -> Iterator[Record]:
        if event.has(Event.DELTA_TIME_US, VARINT):
            sequence.reference_time_us += event.signed(Event.DELTA_TIME_US)
            time = 1000 * sequence.reference_time_us
        elif event.has(Event.TIME_US, VARINT):
            time = 1000 * event.signed(Event.TIME_US)
        item = sequence.slice_of(event, time)
        assert isinstance(item.row, int)
        uuid, track = item.row, self._tracks[item.row]
        thread = thread_of(track.message(Track.THREAD)) if track.has(Track.THREAD) else None
        thread = thread if uuid else sequence.thread
        record = Record(Kind.INSTANT, time, thread or Thread(None, 0), item.category, item.name,
                        tuple(item.args.items()), flows=own_flows(event))
        yield from self._counters(event, uuid, sequence, time)
        kind, legacy = event.integer(Event.TYPE), event.message(Event.LEGACY)
        if event.has(Event.LOG):
            body = sequence.text(Table.LOG_BODY, event.message(Event.LOG).integer(LOG_BODY_IID))
            yield Record(Kind.LOG, time, record.thread, name=body)
        elif not kind:
            phase = chr(legacy.integer(Legacy.PHASE))
            if phase in KINDS and not (self._only_drawn and phase in UNDRAWN_PHASES):
                yield self._legacy(record, legacy, sequence)
        elif kind != EventType.COUNTER:
            kinds = THREAD_KINDS if thread else TRACK_KINDS
            yield record._replace(kind=kinds[EventType(kind)], track=("track", uuid))

    def _counters(self, event: Message, uuid: int, sequence: Sequence,
                  time: int) -> Iterator[Record]:
        """Leaves out a thread's CPU time, which belongs to its slices."""
        defaults = sequence.defaults.message(Packet.TRACK_EVENT)
        extra_tracks = (event.integers(Event.EXTRA_COUNTER_TRACK)
                        or defaults.integers(Event.EXTRA_COUNTER_TRACK))
        points: list[tuple[int, float]] = [*zip(extra_tracks, event.integers(Event.EXTRA_COUNTER))]
        if event.integer(Event.TYPE) == EventType.COUNTER:
            is_real = event.has(Event.DOUBLE_COUNTER, FIXED64)
            points.append((uuid, event.double(Event.DOUBLE_COUNTER) if is_real
                           else event.signed(Event.COUNTER)))
        for track, value in points:
            counter = self._tracks[track].message(Track.COUNTER)
            value *= counter.integer(Counter.MULTIPLIER, 1)
            if counter.integer(Counter.IS_INCREMENTAL):
                value = sequence.counter_totals[track] = (
                    value + sequence.counter_totals.get(track, 0))
            if counter.integer(Counter.TYPE) != THREAD_TIME_COUNTER:
                name, _, series = self._tracks[track].text(Track.NAME).partition(" ")
                yield Record(Kind.COUNTER, time, name=name, args=((series, value),), extra=track)

    def _number(self, *key: Hashable) -> int:
        """Below zero, to keep clear of the flow ids of track events."""
        return self._numbers.setdefault(key, -1 - len(self._numbers))

    def _legacy(self, record: Record, legacy: Message, sequence: Sequence) -> Record:
        kind = KINDS[chr(legacy.integer(Legacy.PHASE))]
        thread = Thread(legacy.integer(Legacy.PID, record.thread.pid or 0),
                        legacy.integer(Legacy.TID, record.thread.tid))
        if legacy.has(Legacy.NAME_IID, VARINT):
            name = sequence.text(Table.NAME, legacy.integer(Legacy.NAME_IID))
            record = record._replace(name=name)
        written_id: Hashable = legacy.integer(Legacy.UNSCOPED_ID, legacy.integer(Legacy.GLOBAL_ID))
        if legacy.has(Legacy.LOCAL_ID, VARINT):
            written_id = thread.pid, legacy.integer(Legacy.LOCAL_ID)
        if kind == Kind.COMPLETE:
            extra = record.time + 1000 * legacy.signed(Legacy.DURATION_US)
        elif kind == Kind.INSTANT:
            extra = LEGACY_SCOPES.get(legacy.integer(Legacy.INSTANT_SCOPE), 0)
        elif kind >= Kind.FLOW_BEGIN:
            extra = self._number(written_id, record.category, record.name)
        else:
            extra = self._number(written_id, legacy.text(Legacy.ID_SCOPE))
        if kind == Kind.INSTANT and not thread.tid:
            kind = Kind.ASYNC_INSTANT
        binds_next = kind == Kind.FLOW_END and not legacy.integer(Legacy.BINDS_TO_ENCLOSING)
        return record._replace(kind=kind, thread=thread, extra=extra, binds_next=binds_next)


def thread_of(owner: Message) -> Thread:
    return Thread(owner.signed(Owner.PID), owner.signed(Owner.TID))


def names(process: Message, thread: Message) -> Iterator[Record]:
    if process.has(Owner.PROCESS_NAME):
        yield Record(Kind.PROCESS_NAME, name=process.text(Owner.PROCESS_NAME),
                     extra=process.signed(Owner.PID))
    if thread.has(Owner.THREAD_NAME):
        yield Record(Kind.THREAD_NAME, thread=thread_of(thread),
                     name=thread.text(Owner.THREAD_NAME))


def stack_sample(sample: Message, time: int) -> Record:
    task = sample.message(StackSample.TASK)
    frames = sample.message(StackSample.STACK).messages(StackSample.FRAME)
    return Record(Kind.BACKTRACE, time,
                  Thread(task.integer(StackSample.PID), task.integer(StackSample.TID)),
                  frames=tuple(frame.text(StackSample.FUNCTION) for frame in reversed(frames)))


def flow_ids(event: Message, number: int, old_number: int) -> list[int]:
    packed = [flow for (flow,) in struct.iter_unpack("<Q", b"".join(event.blobs(number)))]
    return event.integers(number, FIXED64) + packed + event.integers(old_number)


def own_flows(event: Message) -> tuple[tuple[Kind, int], ...]:
    passing = flow_ids(event, Event.FLOW, Event.OLD_FLOW)
    ending = flow_ids(event, Event.TERMINATING_FLOW, Event.OLD_TERMINATING_FLOW)
    flows = [(Kind.FLOW_STEP, flow) for flow in passing]
    flows += [(Kind.FLOW_END, flow) for flow in ending]
    legacy = event.message(Event.LEGACY)
    direction = legacy.integer(Legacy.FLOW_DIRECTION)
    if kind := OWN_FLOW_KINDS.get((bool(direction & FLOW_IN), bool(direction & FLOW_OUT))):
        flows.append((kind, legacy.integer(Legacy.BIND_ID)))
    return tuple(flows)


def scheduling(bundle: Message) -> Iterator[Record]:
    compact = bundle.message(Ftrace.COMPACT)
    switches = [*zip(accumulate(compact.packed(Compact.SWITCH_TIME)),
                     compact.packed(Compact.NEXT_TID))]
    wakeups = [*zip(accumulate(compact.packed(Compact.WAKING_TIME)),
                    compact.packed(Compact.WOKEN_TID))]
    for event in bundle.messages(Ftrace.EVENT):
        time = event.integer(Ftrace.TIMESTAMP)
        switches += [(time, each.signed(Sched.NEXT_TID)) for each in event.messages(Ftrace.SWITCH)]
        wakeups += [(time, each.signed(Sched.WOKEN_TID))
                    for each in event.messages(Ftrace.WAKING) + event.messages(Ftrace.WAKEUP)]
    cpu = bundle.integer(Ftrace.CPU)
    yield from (Record(Kind.SWITCH, time, Thread(None, tid), extra=cpu) for time, tid in switches)
    yield from (Record(Kind.WAKEUP, time, Thread(None, tid)) for time, tid in wakeups)


def cpu_states(bundle: Message) -> Iterator[Record]:
    for event in bundle.messages(Ftrace.EVENT):
        for number, what in ((Ftrace.CPU_FREQUENCY, "frequency"), (Ftrace.CPU_IDLE, "idle")):
            for state in event.messages(number):
                series = f"{state.integer(CpuState.CPU)} {what}"
                yield Record(Kind.COUNTER, event.integer(Ftrace.TIMESTAMP), name="CPU",
                             args=((series, state.integer(CpuState.VALUE)),))


def read_records(data: bytes, only_drawn: bool = False) -> list[Record]:
    return [record._replace(ends_by_name=True) for record in Reader(only_drawn).records(data)]
