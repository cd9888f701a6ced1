"""Works out the timeline that records describe: what a right conversion must show."""

from collections import defaultdict
from dataclasses import dataclass, field

import pftrace_viewer
from fxt_reader import Kind, Record, read_records
from timeline import OPEN, Args, Log, Pointer, Sample, Slice, Switch, Thread, Timeline

PROCESS_SCOPE, GLOBAL_SCOPE = 1, 2
BUFFER_FULL_MARK = "buffer full: records were dropped"


@dataclass
class Meaning(Timeline):
    """Also lists what only some output formats show."""

    flow_instants: list[Slice] = field(default_factory=list)  # for flow events in no slice
    backtrace_instants: list[Slice] = field(default_factory=list)  # in place of samples
    embedded_slices: list[Slice] = field(default_factory=list)


def slice_of(record: Record, thread: Thread | None, duration: int) -> Slice:
    return Slice(thread, record.time, duration, record.name, record.category, dict(record.args))


def instant_of(record: Record) -> Slice:
    """Perfetto shows an FXT instant of process scope on its thread, and so must the output."""
    instant = slice_of(record, None if record.extra == GLOBAL_SCOPE else record.thread, 0)
    if record.extra == PROCESS_SCOPE:
        instant.args["instant_scope"] = "process"
    return instant


class Interpreter:
    def __init__(self) -> None:
        self.meaning = Meaning()
        self._open_pairs: dict[object, list[Slice]] = defaultdict(list)
        self._recent_completes: dict[Thread, list[Slice]] = defaultdict(list)
        self._flow_events: list[tuple[Record, list[Slice]]] = []
        self._awaiting_a_slice: dict[Thread | None, list[list[Slice]]] = defaultdict(list)
        self._modules: dict[tuple[int | None, int], str] = {}
        self._mappings: list[Record] = []
        self._embedded: dict[str, bytes] = defaultdict(bytes)

    def interpret(self, records: list[Record]) -> Meaning:
        # A complete event encloses whatever shares its start time, wherever it is in the file.
        for record in sorted(records, key=lambda r: (r.time, r.kind != Kind.COMPLETE)):
            if record.kind <= Kind.FLOW_END:
                self._add_event(record)
            else:
                self._add_other(record)
        self._draw_arrows()
        for packets in self._embedded.values():
            self.meaning.embedded_slices += pftrace_viewer.view(packets).slices
        return self.meaning

    def _add_event(self, record: Record) -> None:
        thread = record.thread
        span = record.track or (record.category, record.extra)
        match record.kind:
            case Kind.INSTANT:
                self._add_slice(instant_of(record), record)
            case Kind.COUNTER:
                self._add_counter(record)
            case Kind.BEGIN:
                self._begin(thread, thread, record)
            case Kind.END:
                self._end(thread, record)
            case Kind.COMPLETE:
                complete = slice_of(record, thread, max(0, record.extra - record.time))
                self._add_slice(complete, record)
                self._recent_completes[thread].append(complete)
            case Kind.ASYNC_BEGIN:
                self._begin(span, None, record)
            case Kind.ASYNC_INSTANT:
                self._add_slice(slice_of(record, None, 0), record)
            case Kind.ASYNC_END:
                self._end(span, record)
            case _:
                self._flow_events.append((record, self._enclosing_slices(record)))

    def _add_other(self, record: Record) -> None:
        meaning, thread = self.meaning, record.thread
        match record.kind:
            case Kind.LOG:
                meaning.logs.append(Log(thread, record.time, record.name))
            case Kind.SWITCH:
                incoming = None if thread == Thread(None, 0) else thread
                meaning.switches.append(Switch(record.time, record.extra, incoming))
            case Kind.WAKEUP:
                meaning.wakeups.append((thread, record.time))
            case Kind.MODULE:
                self._modules[thread.pid, record.extra] = record.name
            case Kind.MAPPING:
                self._mappings.append(record)
            case Kind.BACKTRACE:
                self._add_backtrace(record)
            case Kind.BLOB_EVENT:
                meaning.slices.append(slice_of(record, thread, 0))
            case Kind.BUFFER_FULL:
                meaning.slices.append(Slice(None, record.time, 0, BUFFER_FULL_MARK,
                                            args={"provider": record.extra}))
            case Kind.PERFETTO_BLOB:
                self._embedded[record.name] += record.payload
            case Kind.PROCESS_NAME:
                meaning.process_names[record.extra] = record.name
            case Kind.THREAD_NAME:
                meaning.thread_names[thread] = record.name
            case Kind.ANCHOR if meaning.wall_time_of_zero is None:
                meaning.wall_time_of_zero = record.extra - record.time

    def _add_slice(self, item: Slice, record: Record) -> None:
        self.meaning.slices.append(item)
        self._bind_own_flows(item, record)
        if record.kind != Kind.INSTANT:
            for candidates in self._awaiting_a_slice.pop(item.thread, ()):
                candidates.append(item)

    def _bind_own_flows(self, item: Slice, record: Record) -> None:
        self._flow_events += [(Record(kind, extra=flow), [item]) for kind, flow in record.flows]

    def _begin(self, stack_key: object, thread: Thread | None, record: Record) -> None:
        begun = slice_of(record, thread, OPEN)
        begun.depth = len(self._open_pairs[stack_key])
        self._open_pairs[stack_key].append(begun)
        self._add_slice(begun, record)

    def _end(self, stack_key: object, record: Record) -> None:
        """An end with a name goes by that, but for one on a thread in FXT."""
        stack = self._open_pairs[stack_key]
        name = record.name if record.kind == Kind.ASYNC_END or record.ends_by_name else ""
        ended = next((item for item in reversed(stack) if name in ("", item.name)), None)
        if not ended:
            return
        stack.remove(ended)
        self._bind_own_flows(ended, record)
        ended.duration = record.time - ended.start
        ended.args.update(record.args)

    def _add_counter(self, record: Record) -> None:
        for key, value in record.args:
            if isinstance(value, int | float):
                series = (record.thread.pid, record.name, record.extra, key)
                self.meaning.add_point(series, (record.name, key), record.time, float(value))

    def _enclosing_slices(self, record: Record) -> list[Slice]:
        completes = self._recent_completes[record.thread]
        completes[:] = [item for item in completes if item.end >= record.time]
        if record.binds_next:
            candidates = [item for item in completes if item.start == record.time][:1]
            if not candidates:
                self._awaiting_a_slice[record.thread].append(candidates)
            return candidates
        return completes + self._open_pairs[record.thread][-1:]

    def _draw_arrows(self) -> None:
        """Comes last, because which slice is innermost depends on when pairs end."""
        last_slice: dict[int, Slice] = {}
        for record, enclosing in self._flow_events:
            source = last_slice.pop(record.extra, None)
            target = self._innermost(record, enclosing)
            if source and record.kind != Kind.FLOW_BEGIN:
                self.meaning.arrows.append((source, target))
            if record.kind != Kind.FLOW_END:
                last_slice[record.extra] = target

    def _innermost(self, record: Record, enclosing: list[Slice]) -> Slice:
        if enclosing:
            return min(enclosing, key=lambda item: (-item.start, item.end))
        self.meaning.flow_instants.append(slice_of(record, record.thread, 0))
        return self.meaning.flow_instants[-1]

    def _add_backtrace(self, record: Record) -> None:
        thread, time = record.thread, record.time
        frames = tuple(self._locate(thread.pid, address) for address in record.words)
        frames += tuple((name, 0) for name in record.frames)
        self.meaning.samples.append(Sample(thread, time, frames))
        args: Args = {f"frames[{at}]": Pointer(word) for at, word in enumerate(record.words)}
        self.meaning.backtrace_instants.append(Slice(thread, time, 0, "backtrace", args=args))

    def _locate(self, pid: int | None, address: int) -> tuple[str, int]:
        for mapping in reversed(self._mappings):
            start, size, module_address = mapping.words
            if mapping.thread.pid == pid and start <= address < start + size:
                return self._modules.get((pid, mapping.extra), ""), address - start + module_address
        return "unknown", address


def meaning_of(data: bytes) -> Meaning:
    return Interpreter().interpret(read_records(data))
