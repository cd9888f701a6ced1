"""Compares an output with an input of any format, by an exact reading of that input."""

import functools
import json
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

import fxt_reader
import json_reader
import perfetto_viewer
import pftrace_reader
import pftrace_viewer
import renumbering
from comparison import Comparison, differences, json_spelling
from fxt_meaning import Interpreter, Meaning
from fxt_reader import Kind, Record
from harness import read_plain
from timeline import Log, Sample, Slice, Timeline, Value

FORMATS = ("json", "pftrace", "fxt")
FXT_MOST_ARGS = 15
UNBOUND_FLOW_ERRORS = ("flow_no_enclosing_slice", "flow_step_without_start",
                       "flow_end_without_start")


def format_of(path: Path) -> str:
    return path.suffixes[0][1:]


def records_of(path: Path, only_drawn: bool = False) -> list[Record]:
    match format_of(path):
        case "json": return json_reader.read_records(read_plain(path), only_drawn)
        case "pftrace": return pftrace_reader.read_records(read_plain(path), only_drawn)
    return fxt_reader.read_records(read_plain(path))


def further_samples(source: Path, output: Path) -> list[Record]:
    if (format_of(source), format_of(output)) != ("json", "pftrace"):
        return []
    return list(json_reader.Reader(json_reader.load(read_plain(source)), False).profile_samples())


def from_zero(records: list[Record]) -> list[Record]:
    """Moves a trace with negative times so that it starts at 0."""
    start = min((record.time for record in records), default=0)
    if start >= 0:
        return records
    return [record._replace(time=record.time - start,
                            extra=record.extra - (start if record.kind == Kind.COMPLETE else 0))
            for record in records]


def meaning_for(output_format: str, records: list[Record]) -> Meaning:
    """JSON keeps negative times, or records the offset that gives them back."""
    return Interpreter().interpret(records if output_format == "json" else from_zero(records))


@functools.cache
def tidy_text(text: str) -> str:
    """JSON text in one spelling, and any other as it is."""
    def number(digits: str) -> Value:
        return int(float(digits)) if float(digits).is_integer() else float(digits)

    try:
        return json.dumps(json.loads(text, parse_float=number, parse_constant=str,
                                     parse_int=lambda digits: json_spelling(int(digits))))
    except ValueError:
        return text


def plain(value: Value) -> Hashable:
    """A value without its format's spelling."""
    if isinstance(value, str):
        return tidy_text(value) if value.startswith(("{", "[")) else value
    return json.dumps(value) if value is None or isinstance(value, bool) else json_spelling(value)


def unfold(timeline: Timeline) -> None:
    """Takes back what became text or an instant because the format has nothing better."""
    slices = []
    for item in timeline.slices:
        if len(item.args) >= FXT_MOST_ARGS and "more" in item.args:
            more = json.loads(str(item.args.pop("more")))
            item.args |= {key: json_reader.value_of(value) for key, value in more.items()}
        if item.args.pop("instant_scope", None) == "process":
            item.thread = None
        if item.thread and item.name == "backtrace" and "frames" in item.args:
            frames = tuple((name, 0) for name in json.loads(str(item.args["frames"])))
            timeline.samples.append(Sample(item.thread, item.start, frames))
        elif item.thread and item.name == "log" and "message" in item.args:
            timeline.logs.append(Log(item.thread, item.start, str(item.args["message"])))
        else:
            slices.append(item)
    timeline.slices = slices


def outline(item: Slice) -> tuple[int, int, str]:
    return item.start, item.duration, item.name


class Crossing(Comparison):
    """A slice that the input puts on no thread may be drawn anywhere."""

    def __init__(self, held: Meaning, shown: Timeline, formats: tuple[str, str],
                 through_sql: bool) -> None:
        self._input, output = formats
        unfold(held)
        unfold(shown)
        super().__init__(held, shown, output, through_sql)

    def read_back_faults(self) -> list[str]:
        """For an output that the suite has read itself."""
        faults = [*self._slices(), *self._args(), *self._arrows(), *self._counters(),
                  *self._scheduling(), *self._logs(), *self._stacks(), *self._anchor()]
        faults += self._examples(self._process_names(), self._thread_names(),
                                 renumbering.id_faults(self._threads), self._errors())
        return faults + self._examples(self._nesting()) if self._output == "pftrace" else faults

    def viewer_faults(self) -> list[str]:
        """For what Perfetto shows."""
        return [*self._slices(), *self._counters(), *self._scheduling(),
                *self._examples(self._nesting(), self._errors())]

    def _held_slices(self) -> list[Slice]:
        return self._held.slices + (self._held.flow_instants if self._output == "pftrace" else [])

    def _slices(self) -> Iterator[str]:
        held, shown = self._held_slices(), self._shown.slices
        yield from differences("slices", ((*outline(item), item.category) for item in held),
                               ((*outline(item), item.category) for item in shown))
        placed = ((self._moved(item.thread), *outline(item)) for item in held if item.thread)
        yield from differences("threads", placed, ((item.thread, *outline(item)) for item in shown),
                               allows_more=True)

    def _args(self) -> Iterator[str]:
        """A track event has fields, such as a source location, that become arguments too."""
        def each(slices: list[Slice]) -> Iterator[Hashable]:
            return ((item.start, item.name, key, plain(value))
                    for item in slices for key, value in item.args.items())

        return differences("arguments", each(self._held_slices()), each(self._shown.slices),
                           allows_more=self._input == "pftrace")

    def _arrows(self) -> Iterator[str]:
        """Of two slices with the same start and end, either may be the inner one."""
        places = Counter((item.thread, item.start, item.duration) for item in self._held.slices)
        twins = {place[1:] for place, count in places.items() if count > 1}

        def end(item: Slice) -> tuple[int, int, str]:
            place = item.start, item.duration
            return *place, "" if place in twins else item.name

        def each(timeline: Timeline) -> Iterator[Hashable]:
            for source, target in timeline.arrows:
                if source is not target:
                    ends = end(source), end(target)
                    yield tuple(sorted(ends)) if "pftrace" in (self._input, self._output) else ends

        return differences("arrows", each(self._held), each(self._shown))

    def _stacks(self) -> Iterator[str]:
        """JSON's samples need not say their process."""
        held, shown = ([sample[1:] for sample in timeline.samples]
                       for timeline in (self._held, self._shown))
        return differences("call stacks", held, shown)

    def _anchor(self) -> Iterator[str]:
        held = self._held.wall_time_of_zero
        return differences("anchor", [] if held is None else [held],
                           [self._shown.wall_time_of_zero], allows_more=True)

    def _errors(self) -> Iterator[str]:
        """Real traces have flows with no start or no slice, and Perfetto counts those."""
        return (f"import error: {name} = {count}" for name, count in self._shown.errors.items()
                if name not in UNBOUND_FLOW_ERRORS)


def read_back(output: Path) -> Timeline:
    if format_of(output) == "pftrace":
        return pftrace_viewer.view(output.read_bytes())
    return Interpreter().interpret(records_of(output))


def read_back_faults(source: Path, records: list[Record], output: Path) -> list[str]:
    formats = format_of(source), format_of(output)
    held = meaning_for(formats[1], records + further_samples(source, output))
    return Crossing(held, read_back(output), formats, through_sql=False).read_back_faults()


def in_perfetto(source: Path, output: Path) -> tuple[Timeline, list[str]]:
    """What Perfetto shows of the output, and how that differs from the input."""
    formats = format_of(source), format_of(output)
    records = records_of(source, only_drawn=formats[1] == "json") + further_samples(source, output)
    held = meaning_for(formats[1], records)
    shown = perfetto_viewer.view(output, with_args=False)
    if formats[0] == formats[1] and shown.errors.keys() - UNBOUND_FLOW_ERRORS:
        # A fault of the input itself, such as a profile that starts midway, is kept as it is.
        inherited = perfetto_viewer.view(source, with_args=False).errors
        shown.errors = dict(shown.errors.items() - inherited.items())
    return shown, Crossing(held, shown, formats, through_sql=True).viewer_faults()
