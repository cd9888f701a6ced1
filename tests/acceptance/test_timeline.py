"""Untidy random traces mean the same in every output as timeline_model.py says they do."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

import json_viewer
import pftrace_viewer
import strict_json
from fxt_reader import Kind, Record, read_records
from harness import HANG_SECONDS, IS_EXHAUSTIVE, AcceptanceTest, setting
from nesting import fits_one_row
from random_timelines import THREAD_NAMES, WRITERS, random_records
from strict_json import JsonObject
from timeline import OPEN, Slice, Thread, Timeline
from timeline_model import Model, Span, model_of, track_of

SEEDS = range(200 if IS_EXHAUSTIVE else 12)
MOST_FAULTS = 6
# A conversion names its findings only in words.
LOST_END, LOST_FLOW_END = "an end has no begin", "a flow ends that never began"


class Case(NamedTuple):
    source: str
    output: str
    seed: int


class NextSliceViewer(json_viewer.Viewer):
    """Also draws a flow's end that has no binding point, to the next slice to begin."""

    def __init__(self, document: JsonObject) -> None:
        super().__init__(document)
        self._waiting: dict[object, list[Slice]] = defaultdict(list)

    def _link(self, event: JsonObject, stack: list[Slice]) -> None:
        source = self._flows.get((event["id"], event.get("cat"), event.get("name")))
        if source and event["ph"] == "f" and event.get("bp") != "e":
            self._waiting[Thread(event["pid"], event["tid"])].append(source)
        else:
            super()._link(event, stack)

    def _push(self, item: Slice, stack: list[Slice]) -> None:
        super()._push(item, stack)
        self._shown.arrows += [(source, item) for source in self._waiting.pop(item.row, ())]


def view_fxt(data: bytes) -> Timeline:
    records = read_records(data)
    model = model_of([record for record in records if record.kind <= Kind.FLOW_END], "fxt")
    slices = {}
    for span in model.spans():
        begin, depths = span.record, model.depths(span)
        slices[span] = Slice(None if span.is_async else begin.thread, begin.time, span.duration,
                             begin.name, begin.category, dict(begin.args), track_of(begin),
                             depths[0] if depths and len(depths) == 1 else None)
    return Timeline(list(slices.values()), [(slices[a], slices[b]) for a, b in model.arrows],
                    thread_names={record.thread: record.name for record in records
                                  if record.kind == Kind.THREAD_NAME})


def view_table(data: bytes) -> Timeline:
    """Self time is given as an argument."""
    shown = Timeline()
    for row in map(json.loads, data.splitlines()):
        thread = Thread(row["pid"], row["tid"])
        shown.thread_names[thread] = row["thread"]
        args = json.loads(row["args"]) | {"self": row["self_ns"]}
        shown.slices.append(Slice(None if row["async"] else thread, row["start_ns"],
                                  row["duration_ns"] if row["finished"] else OPEN, row["name"],
                                  row["category"], args, depth=row["depth"]))
    return shown


def view(output: Path) -> Timeline:
    data = output.read_bytes()
    if output.suffix == ".json":
        return NextSliceViewer(strict_json.parse(data)).view()
    views = {".fxt": view_fxt, ".jsonl": view_table, ".pftrace": pftrace_viewer.view}
    return views[output.suffix](data)


def number_of(span: Span) -> object:
    return dict(span.record.args)["n"]


def describe(span: Span) -> str:
    return (f"n={number_of(span)} {span.record.name!r} {span.begin.time}..{span.end.time} "
            f"on {track_of(span.record)}")


def differences(what: str, held: Counter[Hashable], shown: Counter[Hashable]) -> Iterator[str]:
    if held != shown:
        yield (f"{what}: missing {list((held - shown).elements())}, "
               f"and unexpected {list((shown - held).elements())}")


class Judge:
    """Each method yields faults."""

    def __init__(self, model: Model, shown: Timeline, output: str) -> None:
        self._model, self._shown, self._output = model, shown, output
        by_number: dict[object, Slice] = {item.args.get("n"): item for item in shown.slices}
        self._pairs = [(span, by_number[number_of(span)]) for span in model.spans()
                       if number_of(span) in by_number]

    def faults(self) -> Iterator[str]:
        yield from (f"viewer: {error}" for error in self._shown.errors)
        for part in (self._slices, self._rows, self._depths, self._self_times, self._arrows):
            yield from list(part())[:MOST_FAULTS]

    def _thread_name(self, item: Slice) -> str | None:
        return self._shown.thread_names.get(item.thread, "") if item.thread else None

    def _slices(self) -> Iterator[str]:
        yield from differences("slices", Counter(map(number_of, self._model.spans())),
                               Counter(item.args.get("n") for item in self._shown.slices))
        for span, item in self._pairs:
            begin, name = span.record, self._thread_name(item)
            held = (begin.name, begin.category, begin.time, span.duration,
                    None if span.is_async else THREAD_NAMES[begin.thread])
            shown = (item.name, item.category, item.start, item.duration,
                     name and re.sub(r" \(overlap \d+\)$", "", name))
            if held != shown:
                yield f"slice: {describe(span)} is shown as {shown}"

    def _rows(self) -> Iterator[str]:
        if self._output == "jsonl":
            return
        rows = defaultdict(list)
        own_rows = defaultdict(set)
        for span, item in self._pairs:
            rows[item.row].append(item)
            if self._model.depths(span):
                own_rows[track_of(span.record)].add(item.row)
                if item.thread and item.thread != span.record.thread:
                    yield f"row: {describe(span)} nests, but is on {self._thread_name(item)}"
        yield from (f"row: the slices of {row} overlap" for row, slices in rows.items()
                    if not fits_one_row(slices))
        for track, used in own_rows.items():
            # An async track that empties may go on in another row.
            if isinstance(track, Thread) and len(used) > 1:
                yield f"row: the slices that nest on {track} are on {len(used)} rows"

    def _depths(self) -> Iterator[str]:
        for span, item in self._pairs:
            depths = self._model.depths(span)
            is_stated = not span.is_async or self._output in ("jsonl", "pftrace")
            if depths and is_stated and item.depth is not None and item.depth not in depths:
                yield f"depth: {describe(span)} is at {item.depth}, not in {list(depths)}"

    def _self_times(self) -> Iterator[str]:
        for span, item in self._pairs if self._output == "jsonl" else ():
            held = self._model.self_time(span)
            if held not in (None, item.args["self"]):
                yield f"self time: {describe(span)} has {item.args['self']!r}, not {held}"

    def _counted(self, arrows: Iterator[tuple[object, object]]) -> Counter[Hashable]:
        """Perfetto's arrows point at the slice that starts later, whichever that is."""
        return Counter(tuple(sorted(ends, key=str)) if self._output == "pftrace" else ends
                       for ends in arrows if ends[0] != ends[1])

    def _arrows(self) -> Iterator[str]:
        if self._output != "jsonl":
            held = ((number_of(a), number_of(b)) for a, b in self._model.arrows)
            shown = ((a.args.get("n"), b.args.get("n")) for a, b in self._shown.arrows)
            yield from differences("arrows", self._counted(held), self._counted(shown))


def times_said(messages: str, cause: str) -> int:
    found = re.search(rf"{cause}.*\((?:once|([\d,]+) times)", messages)
    return int((found[1] or "1").replace(",", "")) if found else 0


def finding_faults(model: Model, messages: str, output: str) -> Iterator[str]:
    held = {LOST_END: model.lost_ends}
    if output != "jsonl":
        held[LOST_FLOW_END] = model.lost_flow_ends
    for cause, count in held.items():
        if times_said(messages, cause) != count:
            yield f"finding: '{cause}' is said {times_said(messages, cause)} times, not {count}"


class TimelineTest(AcceptanceTest):
    def faults_of(self, case: Case, judge_by: list[Record] | None = None) -> list[str]:
        records = random_records(case.seed, case.source, case.output)
        source = self.save(f"in.{case.source}", WRITERS[case.source](records))
        output = source.with_name(f"out.{case.output}")
        asks_for_timeline = ["--sort"] if case.source == case.output else []
        result = subprocess.run([setting("TRACECONV"), source, "-o", output, *asks_for_timeline],
                                capture_output=True, text=True, timeout=HANG_SECONDS)
        self.assertEqual(result.returncode, 0, result.stderr)
        model = model_of(judge_by or records, case.source)
        return [*Judge(model, view(output), case.output).faults(),
                *finding_faults(model, result.stderr, case.output)]

    def check_source(self, source: str) -> None:
        self.check_each([Case(source, output, seed) for output in (*WRITERS, "jsonl")
                         for seed in SEEDS],
                        lambda case: self.assert_no_faults(self.faults_of(case)))

    def test_from_fxt(self) -> None:
        self.check_source("fxt")

    def test_from_json(self) -> None:
        self.check_source("json")

    def test_from_perfetto(self) -> None:
        self.check_source("pftrace")

    def test_a_wrong_trace_is_noticed(self) -> None:
        other = random_records(1, "fxt", "pftrace")
        faults = [fault for output in ("pftrace", "jsonl")
                  for fault in self.faults_of(Case("fxt", output, seed=0), judge_by=other)]
        self.assertLessEqual({"slice", "depth", "self time", "arrows", "finding"},
                             {fault.partition(":")[0] for fault in faults})

    def test_the_traces_hold_every_hard_case(self) -> None:
        for source in WRITERS:
            models = [model_of(random_records(seed, source, "json"), source) for seed in SEEDS[:4]]
            spans = [(model, span) for model in models for span in model.spans()]
            counts = {
                "strays": sum(model.lost_ends for model in models),
                "lost flow ends": sum(model.lost_flow_ends for model in models),
                "arrows": sum(len(model.arrows) for model in models),
                "open": sum(span.duration == OPEN for _, span in spans),
                "no length": sum(span.duration == 0 for _, span in spans),
                "overlaps": sum(span.duration != 0 and not m.depths(span) for m, span in spans),
                "nested async": sum(span.is_async and 0 not in (m.depths(span) or [0])
                                    for m, span in spans),
            }
            self.assertEqual([name for name, count in counts.items() if count < 4], [], source)
