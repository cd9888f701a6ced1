"""Lists the ways in which what a viewer shows differs from what an FXT file holds."""

import math
import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

import renumbering
from fxt_meaning import Meaning
from nesting import nesting_faults
from timeline import Pointer, Series, Slice, Thread, Timeline, Value

EXAMPLES = 3  # of each kind of fault


def differences(part: str, held: Iterable[Hashable], shown: Iterable[Hashable],
                allows_more: bool = False) -> Iterator[str]:
    wanted, found = Counter(held), Counter(shown)
    if wanted.items() == found.items():
        return
    invented = Counter() if allows_more else found - wanted
    for verb, items in (("missing", wanted - found), ("invented", invented)):
        for item in islice(items, EXAMPLES):
            yield f"{part}: {items.total()} {verb}, such as {item!s:.300}"


def json_spelling(value: Value) -> Value:
    if isinstance(value, Pointer):
        return hex(value)
    if isinstance(value, int) and value >= 2**63:
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, float) and 0 < abs(value) < sys.float_info.min:
        return repr(value)
    return value


def names_under(number: int, names: Iterable[tuple[int, str]]) -> list[str]:
    """An unholdable id that did nothing to be recognised by may have become any other."""
    return [name for other, name in names if other == number or not renumbering.is_holdable(number)]


class Comparison:
    """`output` is the format that was viewed: "json", "pftrace" or "fxt".

    Perfetto's SQL tables (`through_sql`) end text at a NUL, may cut pointers to 32 bits, may read
    subnormal doubles as 0, and do not give wakeups, anchors or the notes beside names.
    """

    def __init__(self, held: Meaning, shown: Timeline, output: str, through_sql: bool) -> None:
        renumbering.fold_overlap_threads(shown)
        self._held, self._shown = held, shown
        self._output, self._through_sql = output, through_sql
        self._threads = renumbering.match_threads(held, shown)

    def faults(self) -> list[str]:
        return self.content_faults() + self._examples(self._nesting(), self._errors())

    def content_faults(self) -> list[str]:
        """All but how slices are stacked, and what the viewer complains of."""
        faults = [*self._slices(), *self._arrows(), *self._counters(), *self._scheduling(),
                  *self._logs(), *self._samples()]
        faults += self._examples(self._process_names(), self._thread_names())
        if self._output != "fxt":
            faults += self._examples(renumbering.id_faults(self._threads))
        if not self._through_sql:
            faults += self._examples(renumbering.hidden_originals(self._threads, self._shown))
            faults += differences("anchor", [self._held.wall_time_of_zero],
                                  [self._shown.wall_time_of_zero])
        return faults

    @staticmethod
    def _examples(*checks: Iterator[str]) -> list[str]:
        return [fault for check in checks for fault in islice(check, EXAMPLES)]

    def _moved(self, thread: Thread) -> Thread:
        return self._threads.get(thread, thread)

    def _text(self, text: str) -> str:
        return text.partition("\0")[0] if self._through_sql else text

    def _key(self, key: str) -> str:
        return re.sub(r"[.\[\]]", "_", self._text(key)) if self._through_sql else key

    def _value(self, value: Value) -> Hashable:
        if isinstance(value, Pointer) and self._through_sql:
            return value % 2**32
        if isinstance(value, bool) or (isinstance(value, float) and math.isnan(value)):
            return (str(value),)  # True would equal 1, and NaN nothing
        if isinstance(value, float) and self._through_sql and abs(value) < sys.float_info.min:
            return 0
        return self._text(value) if isinstance(value, str) else value

    def _spelled(self, value: Value) -> Value:
        if isinstance(value, bytes) and self._output != "fxt":
            return value.hex()
        if value is None and self._output == "pftrace":
            return "null"
        return json_spelling(value) if self._output == "json" else value

    def _place(self, item: Slice, is_held: bool) -> tuple[Thread | None, int, int]:
        thread = self._moved(item.thread) if is_held and item.thread else item.thread
        return thread, item.start, item.duration

    def _describe(self, item: Slice, is_held: bool) -> Hashable:
        shows_null = self._output == "pftrace" or not self._through_sql
        args = [(self._key(key), self._value(self._spelled(value) if is_held else value))
                for key, value in item.args.items() if value is not None or shows_null]
        args.sort(key=lambda pair: pair[0])
        return *self._place(item, is_held), self._text(item.name), self._text(item.category), *args

    def _slices(self) -> Iterator[str]:
        held = self._held.slices
        if self._output == "pftrace":
            held = held + self._held.flow_instants + self._held.embedded_slices
        elif self._output == "json":
            held = held + self._held.backtrace_instants
        return differences("slices", (self._describe(item, True) for item in held),
                           (self._describe(item, False) for item in self._shown.slices))

    def _arrow_ends(self, arrows: list[tuple[Slice, Slice]], is_held: bool) -> Iterator[Hashable]:
        for source, target in arrows:
            ends = self._place(source, is_held), self._place(target, is_held)
            if ends[0] != ends[1]:
                # TrackEvent arrows always point at the slice that starts later.
                yield tuple(sorted(ends, key=repr)) if self._output == "pftrace" else ends

    def _arrows(self) -> Iterator[str]:
        unbound = set(self._held.flow_instants if self._output == "json" else ())
        held = [arrow for arrow in self._held.arrows if unbound.isdisjoint(arrow)]
        return differences("arrows", self._arrow_ends(held, True),
                           self._arrow_ends(self._shown.arrows, False))

    def _counters(self) -> Iterator[str]:
        def points(series: Series) -> Hashable:
            return tuple(sorted((time, repr(value)) for time, value in series.points))

        held, shown = self._held.counters.values(), self._shown.counters.values()
        yield from differences("counters", map(points, held), map(points, shown))
        for series in held:
            titles = [" ".join(other.label) for other in shown if points(other) == points(series)]
            if titles and not any(all(part in title for part in series.label) for title in titles):
                yield f"counters: {series.label} is titled {titles}"

    def _scheduling(self) -> Iterator[str]:
        held, shown = self._held, self._shown
        yield from differences("runs", ((self._moved(r.thread).tid, *r[1:]) for r in held.runs()),
                               ((run.thread.tid, *run[1:]) for run in shown.runs()))
        if not self._through_sql:
            yield from differences("wakeups", ((self._moved(t).tid, at) for t, at in held.wakeups),
                                   ((thread.tid, time) for thread, time in shown.wakeups))

    def _logs(self) -> Iterator[str]:
        held = (log._replace(thread=self._moved(log.thread)) for log in self._held.logs)
        return differences("logs", held, self._shown.logs)

    def _samples(self) -> Iterator[str]:
        held = [] if self._output == "json" else self._held.samples
        moved = (sample._replace(thread=self._moved(sample.thread)) for sample in held)
        return differences("call stacks", moved, self._shown.samples)

    def _process_names(self) -> Iterator[str]:
        pids = dict(renumbering.match_processes(self._threads))
        for pid, name in self._held.process_names.items():
            names = names_under(pids.get(pid, pid), self._shown.process_names.items())
            if name and name not in names:
                yield f"process {pid} is named {names}, not {name!r}"

    def _thread_names(self) -> Iterator[str]:
        shown = [(thread.tid, name) for thread, name in self._shown.thread_names.items()]
        for thread, name in self._held.thread_names.items():
            names = names_under(self._moved(thread).tid, shown)
            if name and self._thread_name(name) not in map(self._thread_name, names):
                yield f"{thread} is named {names}, not {name!r}"

    def _thread_name(self, name: str) -> str:
        """ftrace text cannot hold every character, and its names replace the others."""
        uses_ftrace_text = self._output == "json" and self._held.switches and self._through_sql
        return re.sub(r"\W", "_", name) if uses_ftrace_text else name

    def _nesting(self) -> Iterator[str]:
        shown = self._shown.slices_by_thread()
        for thread, slices in self._held.slices_by_thread().items():
            yield from nesting_faults(slices, shown.get(self._moved(thread), []))

    def _errors(self) -> Iterator[str]:
        errors = dict(self._shown.errors)
        if self._output == "json":  # which has nothing to bind such a flow event to
            unbound = len(self._held.flow_instants)
            if errors.get("flow_no_enclosing_slice") == unbound:
                del errors["flow_no_enclosing_slice"]
        return (f"import error: {name} = {count}" for name, count in errors.items())
