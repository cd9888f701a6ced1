"""The rules by which records pair, nest and bind, in their plainest and slowest form.

Events are ordered by time, and those of one time by their order in the input.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from fxt_reader import Kind, Record
from timeline import OPEN, Thread

BEGINS = (Kind.BEGIN, Kind.ASYNC_BEGIN)
ENDS = (Kind.END, Kind.ASYNC_END)
FLOWS = (Kind.FLOW_BEGIN, Kind.FLOW_STEP, Kind.FLOW_END)


class Place(NamedTuple):
    time: float
    position: float  # in the input


@dataclass(eq=False)
class Span:
    """A slice or an async span."""

    record: Record  # which begins it
    begin: Place
    end: Place = Place(inf, inf)
    is_whole: bool = False  # given in one piece, so its place says nothing of its depth

    @property
    def is_async(self) -> bool:
        return self.record.kind == Kind.ASYNC_BEGIN

    @property
    def times(self) -> tuple[float, float]:
        return self.begin.time, self.end.time

    @property
    def duration(self) -> int:
        return OPEN if self.end.time == inf else int(self.end.time - self.begin.time)

    def covers(self, other: "Span") -> bool:
        return self.begin.time <= other.begin.time and other.end.time <= self.end.time

    def is_above(self, other: "Span") -> bool:
        if self.times != other.times:
            return self.covers(other)
        return not (self.is_whole or other.is_whole) and self.begin < other.begin

    def outlasts(self, other: "Span") -> bool:
        """Whether it starts inside the other and ends after it."""
        return other.begin.time < self.begin.time < other.end.time < self.end.time


class FlowEvent(NamedTuple):
    place: Place
    kind: Kind
    flow: int
    thread: Thread
    choices: list[Span]  # the slices that the rules let it bind to, the likeliest first


def track_of(record: Record) -> Hashable:
    is_async = record.kind in (Kind.ASYNC_BEGIN, Kind.ASYNC_END)
    return (record.category, record.extra) if is_async else record.thread


@dataclass
class Model:
    tracks: dict[Hashable, list[Span]] = field(default_factory=lambda: defaultdict(list))
    flow_events: list[FlowEvent] = field(default_factory=list)
    arrows: list[tuple[Span, Span]] = field(default_factory=list)
    lost_ends: int = 0
    lost_flow_ends: int = 0

    def spans(self) -> list[Span]:
        return [span for track in self.tracks.values() for span in track]

    def _neighbours(self, span: Span) -> list[Span]:
        """The others on its track that have a length."""
        return [other for other in self.tracks[track_of(span.record)]
                if other is not span and other.duration != 0]

    def _may_move(self, span: Span) -> bool:
        """Of two slices that overlap partly the later moves; of two async spans, either."""
        return any(span.outlasts(other) or (span.is_async and other.outlasts(span))
                   for other in self._neighbours(span))

    def depths(self, span: Span) -> range | None:
        """Those that it may have on its track's own row. None where it may be on another."""
        around = [other for other in self._neighbours(span) if other.covers(span)]
        if span.duration == 0 or any(map(self._may_move, [span, *around])):
            return None
        return range(sum(other.is_above(span) for other in around),
                     sum(not span.is_above(other) for other in around) + 1)

    def self_time(self, span: Span) -> int | None:
        """None where the rules leave it open."""
        inside = [other for other in self._neighbours(span)
                  if span.covers(other) and not other.is_above(span)]
        if span.duration == OPEN or self.depths(span) is None or not all(
                span.is_above(other) and self.depths(other) for other in inside):
            return None
        children = [child for child in inside if not any(s.is_above(child) for s in inside)]
        return span.duration - int(sum(end - start for start, end in {c.times for c in children}))


def closes(end: Record, begin: Record, source: str) -> bool:
    return (source == "fxt" and end.kind == Kind.END) or end.name in ("", begin.name)


def adjacent_spans(records: list[Record]) -> Iterator[Span]:
    """In JSON, an async begin with its end right after it is one span."""
    for position, (begin, end) in enumerate(zip(records, records[1:])):
        if ((begin.kind, end.kind) == (Kind.ASYNC_BEGIN, Kind.ASYNC_END) and begin.time <= end.time
                and track_of(begin) == track_of(end) and closes(end, begin, "json")):
            yield Span(begin, Place(begin.time, position), Place(end.time, position + 1), True)


def pair(model: Model, events: list[tuple[Place, Record]], source: str) -> None:
    stacks: dict[Hashable, list[Span]] = defaultdict(list)
    for place, record in events:
        track = track_of(record)
        if record.kind == Kind.COMPLETE:
            model.tracks[track].append(Span(record, place, Place(record.extra, inf), True))
        elif record.kind in BEGINS:
            stacks[track].append(Span(record, place))
            model.tracks[track].append(stacks[track][-1])
        elif record.kind in ENDS:
            matching = [span for span in stacks[track] if closes(record, span.record, source)]
            if matching:
                matching[-1].end = place
                stacks[track].remove(matching[-1])
            else:
                model.lost_ends += 1


def open_complete_events(slices: list[Span], place: Place) -> list[Span]:
    around = [span for span in slices
              if span.is_whole and span.begin.time <= place.time <= span.end.time]
    starting = [span for span in around if span.begin.time == place.time]
    written_before = [span for span in starting if span.begin < place]
    if written_before and written_before[-1].duration == 0:
        return written_before[-1:]
    lasting = [span for span in starting if span.duration != 0]
    return lasting or around


def enclosing_slices(slices: list[Span], place: Place) -> list[Span]:
    """The innermost, or several where none of them is inside the others."""
    around = open_complete_events(slices, place)
    around += [span for span in slices if not span.is_whole and span.begin < place < span.end]
    innermost = [span for span in around if not any(map(span.is_above, around))]
    # A named end can close a begin ahead of a later one, whose times then say that it is outside.
    begun = [span for span in around if not span.is_whole]
    if begun and any(not span.is_whole for span in innermost):
        innermost = list(dict.fromkeys([*innermost, max(begun, key=lambda span: span.begin)]))
    return sorted(innermost, key=lambda span: span.begin, reverse=True)


def next_slices(slices: list[Span], place: Place) -> list[Span]:
    later = [span for span in slices if span.begin.time >= place.time and span.end > place]
    start = min((span.begin.time for span in later), default=None)
    return [span for span in later if span.begin.time == start]


def bind(model: Model, events: list[tuple[Place, Record]]) -> None:
    for place, record in events:
        slices = model.tracks[record.thread]
        for kind, flow in record.flows:
            own = [span for span in slices if span.begin == place]
            model.flow_events.append(FlowEvent(place, kind, flow, record.thread, own))
        if record.kind in FLOWS:
            choices = (next_slices(slices, place) if record.binds_next
                       else enclosing_slices(slices, place))
            model.flow_events.append(FlowEvent(place, record.kind, record.extra, record.thread,
                                               choices))


def draw_arrows(model: Model) -> None:
    open_flows: dict[int, list[Span]] = {}
    for event in model.flow_events:
        source = open_flows.pop(event.flow, None)
        if source and event.choices and event.kind != Kind.FLOW_BEGIN:
            model.arrows.append((source[0], event.choices[0]))
        if event.kind != Kind.FLOW_END:
            open_flows[event.flow] = event.choices
        elif source is None:
            model.lost_flow_ends += 1


def model_of(records: list[Record], source: str) -> Model:
    """`source` is the extension of the format that the records are in."""
    model, taken = Model(), set()
    for span in adjacent_spans(records) if source == "json" else ():
        model.tracks[track_of(span.record)].append(span)
        taken |= {span.begin.position, span.end.position}
    events = sorted((Place(record.time, position), record)
                    for position, record in enumerate(records) if position not in taken)
    pair(model, events, source)
    bind(model, events)
    draw_arrows(model)
    return model
