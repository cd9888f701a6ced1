"""Cuts, filters and splits keep just what they should, as viewers show it."""

import csv
import json
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from clipping import (
    FORMATS,
    NEVER,
    arrows,
    clipped,
    is_in,
    links,
    shapes,
    stack_at,
    time_by_name,
    view,
)
from fxt_meaning import meaning_of
from harness import FIXTURES, AcceptanceTest, corpus_file, run, setting, traceconv
from random_trees import EVERY_STYLE, FIRST_TID, GRID, Style, random_trace
from timeline import OPEN, Timeline

import fxt

MAIN, WORKER, OTHER = (1, 2), (1, 3), (7, 8)
NAMES = [
    fxt.process_name(1, "app"),
    fxt.process_name(7, "daemon"),
    fxt.thread_name(MAIN, "main"),
    fxt.thread_name(WORKER, "worker 1"),
    fxt.thread_name(OTHER, "io"),
]
NESTING_STYLES = [style for style in EVERY_STYLE if not style.needs_extra_rows]
SHALLOW_STYLES = [style for style in EVERY_STYLE if not style.is_deep]


def ask(trace: Path, query: str) -> list[tuple[str, ...]]:
    table = run(setting("TRACE_PROCESSOR"), "-Q", query, trace).decode().strip()
    return [tuple(row) for row in csv.reader(table.splitlines()[1:])]


def time_in_perfetto(trace: Path) -> Counter[str]:
    rows = ask(trace, "select name, sum(dur) from slice group by name")
    return Counter({name: int(total) for name, total in rows})


def window(begin: int, end: int) -> list[str]:
    return ["--begin", f"@{begin}ns", "--end", f"@{end}ns"]


class SelectionTest(AcceptanceTest):
    def trace(self, *records: fxt.Block) -> Path:
        return self.save("in.fxt", fxt.encode([*fxt.preamble(), *NAMES, *records]))

    def outputs(self, source: Path, *options: str) -> Iterable[Timeline]:
        for extension in FORMATS:
            shown = view(self.convert(source, extension, *options))
            self.assertEqual(shown.errors, {})
            yield shown

    def split(self, source: Path, extension: str, *options: str) -> list[Path]:
        output = self.scratch(f"part.{extension}")
        traceconv("split", source, "-o", output, *options)
        pieces = sorted(output.parent.iterdir())
        self.assertEqual(
            [piece.name for piece in pieces],
            [f"part-{n + 1:03}.{extension}" for n in range(len(pieces))],
        )
        return pieces


class CutTest(SelectionTest):
    def test_random_windows_of_random_trees(self) -> None:
        def check(seed: int) -> None:
            trace = random_trace(seed, SHALLOW_STYLES, roots=6)
            source, held, choices = (
                self.save("trees.fxt", trace),
                meaning_of(trace),
                random.Random(seed),
            )
            begin = choices.randrange(12 * GRID, 60 * GRID, GRID // 2)
            end = begin + choices.randrange(GRID, 30 * GRID, GRID // 2)
            inside = [
                pair
                for pair in held.arrows
                if all(begin <= item.start and item.end <= end for item in pair)
            ]
            for extension in FORMATS:
                shown = view(self.convert(source, extension, *window(begin, end)))
                self.assertEqual(shown.errors, {})
                self.assertEqual(shapes(shown.slices), clipped(held.slices, begin, end))
                self.assertLessEqual(links(shown.arrows, held), links(held.arrows))
                self.assertLessEqual(links(inside), links(shown.arrows, held))

        self.check_each(range(12), check)

    def test_the_stack_keeps_its_order_when_clipping_makes_slices_alike(self) -> None:
        child_first = [fxt.complete(100 + n, 900 - n, MAIN, f"level {n}") for n in range(9, -1, -1)]
        for extension in FORMATS[:2]:
            shown = view(self.convert(self.trace(*child_first), extension, *window(400, 500)))
            self.assertEqual(stack_at(shown, 450), [f"level {n}" for n in range(10)])

    def test_a_pair_of_no_length_stays_inside_the_slice_that_it_ends(self) -> None:
        source = self.trace(
            fxt.begin(10, MAIN, "outer"),
            fxt.begin(20, MAIN, "last"),
            fxt.end(20, MAIN),
            fxt.end(20, MAIN),
        )
        for shown in self.outputs(source, "--begin", "0"):
            self.assertEqual([item.depth for item in shown.slices], [0, 1])

    def test_times_count_from_the_earliest_event_wherever_it_is_in_the_file(self) -> None:
        source = self.trace(fxt.complete(5000, 9000, MAIN, "late"), fxt.instant(4000, WORKER, "i"))
        for shown in self.outputs(source, "--begin", "1.5us", "--end", "0.002ms"):
            self.assertEqual(shapes(shown.slices), {("late", 5500, 500): 1})

    def test_only_what_is_kept_is_named(self) -> None:
        source = self.trace(fxt.instant(10, OTHER, "early"), fxt.complete(20, 90, WORKER, "work"))
        for shown in self.outputs(source, "--begin", "@50ns"):
            self.assertEqual(shown.process_names, {1: "app"})
            self.assertEqual(shown.thread_names, {WORKER: "worker 1"})

    def test_each_series_of_a_counter_carries_in(self) -> None:
        source = self.trace(
            fxt.counter(10, MAIN, "heap", 0, fxt.int64("used", 1), fxt.int64("free", 7)),
            fxt.counter(20, MAIN, "heap", 0, fxt.double("used", 2.5)),
            fxt.counter(60, MAIN, "heap", 0, fxt.int64("used", 3)),
            fxt.counter(90, MAIN, "heap", 0, fxt.int64("used", 4)),
        )
        for shown in self.outputs(source, *window(50, 90)):
            self.assertEqual(
                sorted(series.points for series in shown.counters.values()),
                [[(50, 2.5), (60, 3)], [(50, 7)]],
            )

    def test_async_spans_are_clipped(self) -> None:
        spans = {"before": (10, 50), "into": (20, 60), "over": (30, 200), "out": (70, 150)}
        records = [
            build(time, thread, name, number)
            for number, (name, times) in enumerate(spans.items())
            for build, time, thread in zip((fxt.async_begin, fxt.async_end), times, (MAIN, OTHER))
        ]
        for shown in self.outputs(self.trace(*records), *window(50, 100)):
            self.assertEqual(
                shapes(shown.slices), {("into", 50, 10): 1, ("over", 50, 50): 1, ("out", 70, 30): 1}
            )

    def test_a_slice_without_an_end_is_clipped_only_if_the_trace_goes_on(self) -> None:
        source = self.trace(fxt.begin(10, MAIN, "open"), fxt.instant(100, WORKER, "last"))
        for shown in self.outputs(source, *window(20, 50)):
            self.assertEqual(shapes(shown.slices), {("open", 20, 30): 1})
        for shown in self.outputs(source, *window(20, 500)):
            self.assertEqual(shapes(shown.slices), {("open", 20, OPEN): 1, ("last", 100, 0): 1})

    def test_a_flow_keeps_the_arrows_that_lie_inside(self) -> None:
        steps = (fxt.flow_begin, fxt.flow_step, fxt.flow_step, fxt.flow_end)
        records = [
            record
            for n, build in enumerate(steps)
            for record in (
                fxt.complete(100 * n, 100 * n + 50, MAIN, f"s{n}"),
                build(100 * n + 10, MAIN, "flow", 1),
            )
        ]
        source = self.trace(*records)
        for shown in self.outputs(source, *window(90, 290)):
            self.assertEqual(arrows(shown), {"s1 -> s2": 1})
        for shown in self.outputs(source, "--exclude-name", "s2"):
            self.assertEqual(arrows(shown), {"s0 -> s1": 1})

    def test_turns_on_a_cpu_are_clipped(self) -> None:
        turns = ((10, 0, 2), (60, 2, 8), (80, 8, 2), (200, 2, 0))
        source = self.trace(*(fxt.context_switch(time, 0, old, 3, new) for time, old, new in turns))

        def runs(shown: Timeline) -> list[tuple[int, int, int]]:
            return [(turn.thread.tid, turn.start, turn.duration) for turn in shown.runs()]

        for shown in self.outputs(source, *window(50, 100)):
            self.assertEqual(runs(shown), [(2, 50, 10), (8, 60, 20), (2, 80, 20)])
        for shown in self.outputs(source, "--pid", "7"):
            self.assertEqual(runs(shown), [(8, 60, 20)])

    def test_a_time_on_the_clock_allows_for_a_recorded_offset(self) -> None:
        epoch = 1_700_000_000 * 10**9
        rebased = self.convert(self.trace(fxt.complete(epoch, epoch + 100, MAIN, "a")), "json")
        for shown in self.outputs(rebased, *window(epoch + 10, epoch + 30)):
            self.assertEqual(shapes(shown.slices), {("a", epoch + 10, 20): 1})

    def test_from_a_pipe(self) -> None:
        source = FIXTURES / "demo.ftf"
        options = ["--to", "json", "--begin", "1us", "--max-depth", "2"]
        self.assertEqual(
            traceconv("-", *options, stdin=source.read_bytes()), traceconv(source, *options)
        )

    def test_real_trace_in_perfetto(self) -> None:
        source = corpus_file("magic-trace/c-demo.fxt.gz")
        expected = ask(
            source,
            """
            select max(ts, 700000) start, min(ts + dur, 730000) - max(ts, 700000), depth, name
            from slice where ts < 730000 and (ts + dur > 700000 or ts >= 700000)""",
        )
        self.assertGreater(len(expected), 1000)

        def check(extension: str) -> None:
            cut = self.convert(source, extension, "--begin", "700us", "--end", "730us")
            self.assertCountEqual(ask(cut, "select ts, dur, depth, name from slice"), expected)

        self.check_each(FORMATS, check)


class FilterTest(SelectionTest):
    def kept(self, *options: str) -> set[str]:
        source = self.trace(
            fxt.begin(10, MAIN, "run", category="app,ui"),
            fxt.complete(20, 25, MAIN, "operator[]", category="lib"),
            fxt.end(90, MAIN, "named otherwise", category="lib"),
            fxt.complete(10, 40, WORKER, "read file", category="io"),
            fxt.async_begin(10, WORKER, "request", 1, category="net"),
            fxt.async_end(30, OTHER, "request", 1, category="net"),
            fxt.instant(50, OTHER, "read done", category="io"),
        )
        results = []
        for shown in self.outputs(source, *options):
            self.assertNotIn(OPEN, [item.duration for item in shown.slices])
            results.append({item.name for item in shown.slices})
        self.assertEqual(results[1:], results[:-1])
        return results[0]

    def test_each_filter(self) -> None:
        for options, expected in {
            "--pid 7": {"read done"},
            "--exclude-pid 7": {"run", "operator[]", "read file", "request"},
            "--tid 3 --tid 8": {"read file", "request", "read done"},
            "--exclude-tid [23]": {"read done"},
            "--thread work*": {"read file", "request"},
            "--exclude-thread main --exclude-thread io": {"read file", "request"},
            "--category ui": {"run"},
            "--exclude-category lib --exclude-category i?": {"run", "request"},
            "--name operator[]": {"operator[]"},
            "--name re* --exclude-name *done --pid 1": {"read file", "request"},
            "--min-duration 30ns": {"run", "read file", "read done"},
            "--max-depth 1": {"run", "read file", "request", "read done"},
            "--max-depth 1 --exclude-name r*": {"operator[]"},
        }.items():
            self.assertEqual(self.kept(*options.split()), expected, options)

    def test_filters_on_random_trees(self) -> None:
        trace = random_trace(1, NESTING_STYLES, roots=8)
        source, held = self.save("trees.fxt", trace), meaning_of(trace)
        kept = {item for item in held.slices if item.duration >= 20}
        for shown in self.outputs(source, "--min-duration", "20ns"):
            self.assertEqual(shapes(shown.slices), shapes(kept))
            self.assertEqual(links(shown.arrows), links(filter(kept.issuperset, held.arrows)))
        for shown in self.outputs(source, "--exclude-name", "*[13]"):
            self.assertEqual(
                shapes(shown.slices),
                shapes(item for item in held.slices if item.name[-1] not in "13"),
            )

    def test_depth_on_random_trees(self) -> None:
        trace = random_trace(2, [Style(pair_share=1)], roots=20)
        held = meaning_of(trace)
        for shown in self.outputs(
            self.save("trees.fxt", trace), "--max-depth", "2", "--tid", f"{FIRST_TID}"
        ):
            self.assertEqual(
                shapes(shown.slices), shapes(s for s in held.slices if s.depth in (0, 1))
            )

    def test_no_args_spares_counters(self) -> None:
        source = self.trace(
            fxt.begin(10, MAIN, "a", fxt.int32("n", 1)),
            fxt.counter(15, MAIN, "heap", 0, fxt.int64("used", 5)),
            fxt.end(20, MAIN, "", fxt.int32("m", 2)),
        )
        for shown in self.outputs(source, "--no-args"):
            self.assertEqual([item.args for item in shown.slices], [{}])
            self.assertEqual([series.points for series in shown.counters.values()], [[(15, 5)]])


class SplitTest(SelectionTest):
    def test_each_piece_is_the_window_of_its_time(self) -> None:
        def check(case: tuple[int, str]) -> None:
            seed, extension = case
            trace = random_trace(seed, SHALLOW_STYLES, roots=4)
            held, every = meaning_of(trace), (7 + seed) * GRID
            first = min(item.start for item in held.slices)
            pieces = self.split(self.save("trees.fxt", trace), extension, "--every", f"{every}ns")
            for number, piece in enumerate(pieces):
                shown, begin = view(piece), first + number * every
                self.assertEqual(shown.errors, {})
                self.assertEqual(shapes(shown.slices), clipped(held.slices, begin, begin + every))
                self.assertTrue(
                    all(name.startswith("worker") for name in shown.thread_names.values())
                )
            self.assertFalse(
                [s for s in held.slices if is_in(s, first + len(pieces) * every, NEVER)]
            )

        self.check_each([(seed, extension) for seed in range(3) for extension in FORMATS], check)

    def test_pieces_fit_a_size_and_add_up(self) -> None:
        trace = random_trace(3, SHALLOW_STYLES, roots=40)
        source, whole = self.save("trees.fxt", trace), time_by_name(meaning_of(trace).slices)

        def check(extension: str) -> None:
            pieces = self.split(source, extension, "--size", "20K")
            sizes = [piece.stat().st_size for piece in pieces]
            self.assertLessEqual(max(sizes), 20 << 10)
            self.assertGreater(sum(sizes[:-1]) / len(sizes[:-1]), 15 << 10)
            self.assertEqual(time_by_name(s for piece in pieces for s in view(piece).slices), whole)

        self.check_each(FORMATS, check)

    def test_a_quiet_stretch_has_pieces_only_while_a_slice_is_open(self) -> None:
        source = self.trace(
            fxt.complete(0, 250, MAIN, "long"), fxt.instant(10**12 + 5, MAIN, "late")
        )
        self.assertEqual(
            [
                shapes(view(piece).slices)
                for piece in self.split(source, "json", "--every", "100ns")
            ],
            [
                {("long", 0, 100): 1},
                {("long", 100, 100): 1},
                {("long", 200, 50): 1},
                {("late", 10**12 + 5, 0): 1},
            ],
        )

    def test_a_quiet_stretch_has_pieces_while_a_cpu_is_busy(self) -> None:
        source = self.trace(
            fxt.context_switch(0, 0, 0, 3, 2),
            fxt.context_switch(250, 0, 2, 3, 0),
            fxt.instant(1000, MAIN, "late"),
        )
        pieces = self.split(source, "pftrace", "--every", "100ns")
        self.assertEqual(
            [[(turn.start, turn.duration) for turn in view(piece).runs()] for piece in pieces],
            [[(0, 100)], [(100, 100)], [(200, 50)], []],
        )

    def test_pieces_with_negative_times_stay_on_one_clock(self) -> None:
        source = self.save(
            "in.json", b'[{"ph": "X", "name": "a", "pid": 1, "tid": 2, "ts": -5, "dur": 10}]'
        )
        for extension in FORMATS[1:]:
            self.assertEqual(
                [
                    shapes(view(piece).slices)
                    for piece in self.split(source, extension, "--every", "4us")
                ],
                [{("a", 0, 4000): 1}, {("a", 4000, 4000): 1}, {("a", 8000, 2000): 1}],
            )

    def test_json_pieces_record_one_offset(self) -> None:
        day = 86_400 * 10**6
        event = {"ph": "X", "name": "a", "pid": 1, "tid": 2, "dur": 10}
        for start, offset in ((-5, -5), (20_000 * day - 5, 19_998 * day)):
            source = self.save("in.json", json.dumps([{**event, "ts": start}]).encode())
            pieces = [
                json.loads(piece.read_bytes())
                for piece in self.split(source, "json", "--every", "4us", "--sort")
            ]
            self.assertEqual(
                [
                    (piece["traceEvents"][-1]["ts"], piece["metadata"]["traceconv_time_offset_ns"])
                    for piece in pieces
                ],
                [(start + n - offset, 1000 * offset) for n in (0, 4, 8)],
            )

    def test_every_piece_has_the_anchor_and_the_mappings(self) -> None:
        source = self.trace(
            fxt.anchored_tick_rate(10**9, 0, 10**18),
            fxt.module(0, MAIN, 1, "libc.so", b"id"),
            fxt.mapping(0, MAIN, 1, start=4096, size=4096, module_address=0, flags=5),
            fxt.backtrace(10, MAIN, 4100),
            fxt.backtrace(500, MAIN, 4200),
        )
        shown = [view(piece) for piece in self.split(source, "pftrace", "--every", "100ns")]
        self.assertEqual([piece.wall_time_of_zero for piece in shown], [10**18] * 2)
        self.assertEqual(
            [sample.frames for piece in shown for sample in piece.samples],
            [(("libc.so", 4),), (("libc.so", 104),)],
        )

    def test_pieces_of_a_real_trace_add_up(self) -> None:
        source = corpus_file("magic-trace/c-demo.fxt.gz")
        pieces = self.split(source, "pftrace", "--every", "400us")
        self.assertEqual(len(pieces), 5)
        self.assertEqual(sum(map(time_in_perfetto, pieces), Counter()), time_in_perfetto(source))
