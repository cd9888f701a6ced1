"""Shows a Perfetto protobuf trace by Perfetto's rules: equal times keep their order in the file.

What Perfetto would drop or misread in silence is counted as an error.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

from pftrace_fields import (Annotation, Clock, Compact, Event, EventType, Ftrace, Interned, Owner,
                            Packet, PerfSample, Sched, Table, Track)
from protobuf import FIXED64, VARINT, Message
from timeline import (MAX_DEPTH, OPEN, Log, Pointer, Sample, Slice, Switch, Thread, Timeline,
                      Value)

REALTIME, BOOTTIME = 1, 6
STATE_CLEARED, NEEDS_STATE = 1, 2
LOG_BODY_IID, SNAPSHOT_CLOCK = 2, 1


@dataclass
class Sequence:
    """A sequence's incremental state."""

    is_valid: bool = False
    defaults: Message = field(default_factory=Message)
    interned: dict[tuple[int, int], Message] = field(default_factory=dict)
    running_totals: dict[int, int] = field(default_factory=dict)
    to_boottime: dict[int, int] = field(default_factory=lambda: {BOOTTIME: 0})

    def text(self, table: int, iid: int) -> str:
        return self.interned[table, iid].text(Interned.TEXT)

    def time_of(self, packet: Message) -> int:
        clock = packet.integer(Packet.CLOCK_ID, self.defaults.integer(Packet.CLOCK_ID, BOOTTIME))
        time = packet.integer(Packet.TIMESTAMP)
        if clock in self.running_totals:
            time = self.running_totals[clock] = self.running_totals[clock] + time
        return time + self.to_boottime[clock]

    def slice_of(self, event: Message, time: int) -> Slice:
        name = event.text(Event.NAME)
        if event.has(Event.NAME_IID, VARINT):
            name = self.text(Table.NAME, event.integer(Event.NAME_IID))
        categories = [self.text(Table.CATEGORY, iid) for iid in event.integers(Event.CATEGORY_IID)]
        categories += [text.decode() for text in event.blobs(Event.CATEGORY)]
        args = dict(self.argument(item) for item in event.messages(Event.ANNOTATION))
        default_track = self.defaults.message(Packet.TRACK_EVENT).integer(Event.TRACK)
        track = event.integer(Event.TRACK, default_track)
        return Slice(None, time, 0, name, ",".join(categories), args, row=track)

    def argument(self, annotation: Message) -> tuple[str, Value]:
        name = annotation.text(Annotation.NAME)
        if annotation.has(Annotation.NAME_IID, VARINT):
            name = self.text(Table.ANNOTATION_NAME, annotation.integer(Annotation.NAME_IID))
        return name, self.value(annotation)

    def value(self, annotation: Message) -> Value:
        if annotation.has(Annotation.BOOL, VARINT):
            return bool(annotation.integer(Annotation.BOOL))
        if annotation.has(Annotation.UINT, VARINT):
            return annotation.integer(Annotation.UINT)
        if annotation.has(Annotation.INT, VARINT):
            return annotation.signed(Annotation.INT)
        if annotation.has(Annotation.DOUBLE, FIXED64):
            return annotation.double(Annotation.DOUBLE)
        if annotation.has(Annotation.POINTER, VARINT):
            return Pointer(annotation.integer(Annotation.POINTER))
        if annotation.has(Annotation.STRING_IID, VARINT):
            return self.text(Table.STRING_VALUE, annotation.integer(Annotation.STRING_IID))
        if annotation.has(Annotation.JSON):
            return annotation.text(Annotation.JSON)
        return annotation.text(Annotation.STRING) if annotation.has(Annotation.STRING) else None

    def frames(self, callstack_iid: int) -> tuple[tuple[str, int], ...]:
        iids = self.interned[Table.CALLSTACK, callstack_iid].integers(Interned.CALLSTACK_FRAME)
        return tuple(self._frame(self.interned[Table.FRAME, iid]) for iid in reversed(iids))

    def _frame(self, frame: Message) -> tuple[str, int]:
        function = self.text(Table.FUNCTION_NAME, frame.integer(Interned.FRAME_FUNCTION))
        if function != hex(frame.integer(Interned.FRAME_ADDRESS)):
            return function, 0
        mapping = self.interned[Table.MAPPING, frame.integer(Interned.FRAME_MAPPING)]
        parts = [self.text(Table.MAPPING_PATH, i) for i in mapping.integers(Interned.MAPPING_PATH)]
        return "/".join(parts), frame.integer(Interned.FRAME_ADDRESS)


class Viewer:
    def __init__(self) -> None:
        self._shown = Timeline()
        self._sequences: dict[int, Sequence] = defaultdict(Sequence)
        self._tracks: dict[object, Message] = {0: Message()}
        self._threads: dict[object, Thread | None] = {0: None}
        self._uuids_by_owner: dict[object, int] = {}
        self._events: list[tuple[Slice, Message]] = []
        self._stacks: dict[object, list[Slice]] = defaultdict(list)
        self._flows: dict[int, Slice] = {}
        self._running_tids: dict[int, int] = {}

    def view(self, data: bytes) -> Timeline:
        for packet in Message(data).blobs(1):
            self._read_packet(Message(packet))
        for item, event in sorted(self._events, key=lambda pair: pair[0].start):
            self._draw(item, event)
        return self._shown

    def _read_packet(self, packet: Message) -> None:
        sequence = self._update_sequence(packet)
        if packet.has(Packet.CLOCK_SNAPSHOT):
            snapshot = packet.message(Packet.CLOCK_SNAPSHOT)
            self._read_clocks(sequence, snapshot.messages(SNAPSHOT_CLOCK))
            return
        time = sequence.time_of(packet) if packet.has(Packet.TIMESTAMP, VARINT) else None
        if packet.has(Packet.TRACK_DESCRIPTOR):
            self._read_track(packet.message(Packet.TRACK_DESCRIPTOR))
        elif packet.has(Packet.FTRACE):
            self._read_ftrace(packet.message(Packet.FTRACE))
        elif packet.has(Packet.TRACK_EVENT) or packet.has(Packet.PERF_SAMPLE):
            if time is None or not 0 <= time < 2**63 or not packet.integer(Packet.SEQUENCE):
                self._shown.add_error("an event has no sequence or no valid time")
            elif packet.has(Packet.TRACK_EVENT):
                self._read_event(sequence, packet.message(Packet.TRACK_EVENT), time)
            else:
                self._read_sample(sequence, packet.message(Packet.PERF_SAMPLE), time)

    def _update_sequence(self, packet: Message) -> Sequence:
        number, flags = packet.integer(Packet.SEQUENCE), packet.integer(Packet.FLAGS)
        sequence = self._sequences[number]
        if flags & STATE_CLEARED:
            sequence.is_valid, sequence.defaults, sequence.interned = True, Message(), {}
        if not sequence.is_valid and (flags & NEEDS_STATE or packet.has(Packet.INTERNED)):
            self._shown.add_error("a sequence's state is used before it is cleared")
        if packet.has(Packet.DEFAULTS):
            sequence.defaults = packet.message(Packet.DEFAULTS)
        for interned in packet.messages(Packet.INTERNED):
            for table in Table:
                for entry in interned.messages(table):  # an id keeps its first meaning
                    sequence.interned.setdefault((table, entry.integer(Interned.IID)), entry)
        return sequence

    def _read_clocks(self, sequence: Sequence, clocks: list[Message]) -> None:
        times = {clock.integer(Clock.ID): clock.integer(Clock.TIMESTAMP) for clock in clocks}
        for clock in clocks:
            number = clock.integer(Clock.ID)
            sequence.to_boottime[number] = times[BOOTTIME] - times[number]
            if clock.integer(Clock.IS_INCREMENTAL):
                sequence.running_totals[number] = times[number]
        if REALTIME in times:
            self._shown.wall_time_of_zero = times[REALTIME] - times[BOOTTIME]

    def _read_track(self, track: Message) -> None:
        uuid, shown = track.integer(Track.UUID), self._shown
        self._tracks[uuid] = track
        self._threads[uuid] = self._threads[track.integer(Track.PARENT)]
        if track.has(Track.THREAD):
            owner = track.message(Track.THREAD)
            thread = self._threads[uuid] = Thread(owner.signed(Owner.PID), owner.signed(Owner.TID))
            self._claim(thread, uuid)
            shown.thread_names[thread] = owner.text(Owner.THREAD_NAME)
            shown.thread_notes[thread] = track.text(Track.DESCRIPTION)
        elif track.has(Track.PROCESS):
            owner = track.message(Track.PROCESS)
            pid = owner.signed(Owner.PID)
            self._claim(pid, uuid)
            shown.process_names[pid] = owner.text(Owner.PROCESS_NAME)
            shown.process_notes[pid] = track.text(Track.DESCRIPTION)

    def _claim(self, owner: object, uuid: int) -> None:
        if self._uuids_by_owner.setdefault(owner, uuid) != uuid:
            self._shown.add_error("a second track for one thread or process reads as id reuse")

    def _read_ftrace(self, bundle: Message) -> None:
        cpu = bundle.integer(Ftrace.CPU)
        compact = bundle.message(Ftrace.COMPACT)
        if bundle.has(Ftrace.COMPACT) and cpu not in self._running_tids:
            self._shown.add_error("compact_sched_switch_skipped")
        for time, tid in zip(accumulate(compact.packed(Compact.SWITCH_TIME)),
                             compact.packed(Compact.NEXT_TID), strict=True):
            self._running_tids[cpu] = tid
            self._shown.switches.append(Switch(time, cpu, Thread(None, tid) if tid else None))
        for time, tid in zip(accumulate(compact.packed(Compact.WAKING_TIME)),
                             compact.packed(Compact.WOKEN_TID), strict=True):
            self._shown.wakeups.append((Thread(None, tid), time))
        for event in bundle.messages(Ftrace.EVENT):
            time = event.integer(Ftrace.TIMESTAMP)
            for waking in event.messages(Ftrace.WAKING):
                self._shown.wakeups.append((Thread(None, waking.signed(Sched.WOKEN_TID)), time))
            for switch in event.messages(Ftrace.SWITCH):
                previous, tid = switch.signed(Sched.PREVIOUS_TID), switch.signed(Sched.NEXT_TID)
                if self._running_tids.get(cpu, previous) != previous:
                    self._shown.add_error("mismatched_sched_switch_tids")
                self._running_tids[cpu] = tid
                self._shown.switches.append(Switch(time, cpu, Thread(None, tid) if tid else None))

    def _read_sample(self, sequence: Sequence, sample: Message, time: int) -> None:
        thread = Thread(sample.integer(PerfSample.PID), sample.integer(PerfSample.TID))
        frames = sequence.frames(sample.integer(PerfSample.CALLSTACK))
        self._shown.samples.append(Sample(thread, time, frames))

    def _read_event(self, sequence: Sequence, event: Message, time: int) -> None:
        item = sequence.slice_of(event, time)
        item.thread = self._threads[item.row]
        for cpu_time in event.integers(Event.EXTRA_COUNTER):
            is_end = event.integer(Event.TYPE) == EventType.END
            item.args["thread_end_time_ns" if is_end else "thread_time_ns"] = cpu_time
        if event.has(Event.LOG) and item.thread:
            message = sequence.text(Table.LOG_BODY, event.message(Event.LOG).integer(LOG_BODY_IID))
            self._shown.logs.append(Log(item.thread, time, message))
        else:
            self._events.append((item, event))

    def _draw(self, item: Slice, event: Message) -> None:
        kind, track = event.integer(Event.TYPE), self._tracks[item.row]
        if (kind == EventType.COUNTER) != track.has(Track.COUNTER):
            self._shown.add_error("an event is on the wrong kind of track")
        elif kind == EventType.COUNTER:
            value = (float(event.signed(Event.COUNTER)) if event.has(Event.COUNTER, VARINT)
                     else event.double(Event.DOUBLE_COUNTER))
            self._shown.add_point(item.row, (track.text(Track.NAME),), item.start, value)
        elif kind != EventType.END:
            self._link(self._open(item, is_instant=kind == EventType.INSTANT), event)
        elif item.name or item.category or not self._stacks[item.row]:
            self._shown.add_error("an END has a name, or closes nothing")
        else:
            self._link(self._close(item), event)

    def _open(self, item: Slice, is_instant: bool) -> Slice:
        stack = self._stacks[item.row]
        item.depth = len(stack)
        if item.depth >= MAX_DEPTH:
            self._shown.add_error("slice_max_depth_exceeded")
        if not is_instant:
            item.duration = OPEN
            stack.append(item)
        self._shown.slices.append(item)
        return item

    def _close(self, end: Slice) -> Slice:
        closed = self._stacks[end.row].pop()
        closed.duration = end.start - closed.start
        closed.args.update(end.args)
        return closed

    def _link(self, item: Slice, event: Message) -> None:
        for flow in event.integers(Event.FLOW, FIXED64):
            if flow in self._flows:
                self._shown.arrows.append((self._flows[flow], item))
            self._flows[flow] = item
        for flow in event.integers(Event.TERMINATING_FLOW, FIXED64):
            if flow in self._flows:
                self._shown.arrows.append((self._flows.pop(flow), item))


def view(data: bytes) -> Timeline:
    return Viewer().view(data)
