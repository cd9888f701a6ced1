"""`stats`, folded stacks and the table agree with each other, the viewers and the docs."""

import csv
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import viewing
from harness import (FIXTURES, AcceptanceTest, corpus_file, expected_status, fixture_files,
                     read_plain, run, setting, traceconv)
from random_trees import EVERY_STYLE, random_trace

import fxt

Row = dict[str, Any]
Stack = tuple[str, ...]

THREAD, OTHER_THREAD = (1, 2), (1, 3)
MANUAL = FIXTURES.parent / "docs" / "summaries.md"
MAX_EXACT_COUNT, PERCENTILE_ERROR = 8192, 1 / 256
COLUMNS = {"file": str, "pid": int, "process": str, "tid": int, "thread": str, "name": str,
           "category": str, "start_ns": int, "duration_ns": int, "self_ns": int, "depth": int,
           "async": bool, "finished": bool, "args": str, "id": int, "parent_id": int, "track": str}

SUMS_BY_NAME = """
with parts as (
  select name, 1 count, dur self_ns, dur, iif(depth = 0, dur, 0) at_root,
    iif(ts < max(ts + dur) over (partition by track_id, name order by ts, depth
      rows between unbounded preceding and 1 preceding), 0, dur) total_ns from slice
  union all select parent.name, 0, -child.dur, 0, 0, 0
    from slice child join slice parent on parent.id = child.parent_id)
select hex(name) name, sum(count) count, sum(self_ns) self_ns, sum(total_ns) total_ns,
  max(dur) max_ns, sum(at_root) at_root from parts group by name
"""


def trace_of(*records: fxt.Block) -> bytes:
    return fxt.encode([*fxt.preamble(), *records])


def stats(trace: bytes, *options: str, status: int = 0) -> Row:
    report: Row = json.loads(traceconv("stats", "-", "--json", "--top", "1000000", *options,
                                       stdin=trace, status=status))
    return report


def table(trace: bytes, *options: str, status: int = 0) -> list[Row]:
    text = traceconv("-", "-o", "-", "--to", "jsonl", *options, stdin=trace, status=status)
    return [json.loads(line) for line in text.decode().split("\n")[:-1]]


def folded_stacks(trace: bytes, *options: str, status: int = 0) -> Counter[Stack]:
    stacks: Counter[Stack] = Counter()
    text = traceconv("-", "-o", "-", "--to", "folded", *options, stdin=trace, status=status)
    for line in text.decode().split("\n")[:-1]:
        frames, weight = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";"))] += int(weight)
    return stacks


def by_name(rows: list[Row], *fields: str) -> dict[str, tuple[Any, ...]]:
    return {row["name"]: tuple(row[field] for field in fields) for row in rows}


def timing_of(durations: list[int]) -> Row:
    ranked, count = sorted(durations), len(durations)
    return {"count": count, "mean_ns": (2 * sum(ranked) + count) // (2 * count),
            "p50_ns": ranked[(count * 50 + 99) // 100 - 1],
            "p99_ns": ranked[(count * 99 + 99) // 100 - 1], "max_ns": ranked[-1]}


def random_calls(chance: random.Random, start: int, end: int,
                 callers: Stack = ()) -> Iterator[tuple[Stack, int, int]]:
    """Each call before those that it makes, with so few names that many are recursive."""
    cuts = sorted(chance.sample(range(start + 1, end), 6)) if end - start > 30 else []
    for first, last in zip(cuts[::2], cuts[1::2]):
        stack = (*callers, chance.choice("abcd"))
        yield stack, first, last
        yield from random_calls(chance, first, last, stack)


class SummaryTest(AcceptanceTest):
    def test_random_calls_on_interleaved_threads(self) -> None:
        chance = random.Random(1)
        records = []
        self_times: Counter[Stack] = Counter()
        totals: Counter[str] = Counter()
        durations = defaultdict(list)
        for tid in range(1, 7):
            for stack, start, end in random_calls(chance, 0, 10**6):
                name, thread = stack[-1], (1, tid)
                is_complete = chance.random() < (tid - 1) / 5
                records += ([fxt.complete(start, end, thread, name)] if is_complete
                            else [fxt.begin(start, thread, name), fxt.end(end, thread)])
                self_times[stack] += end - start
                self_times[stack[:-1]] -= end - start
                totals[name] += 0 if name in stack[:-1] else end - start
                durations[name].append(end - start)
        root_time = -self_times.pop(())
        trace = trace_of(*chance.sample(records, len(records)))

        self.assertEqual(folded_stacks(trace), self_times)
        report = stats(trace)
        expected: list[Row] = [
            {"name": name, "total_ns": totals[name], **timing_of(durations[name]),
             "self_ns": sum(time for stack, time in self_times.items() if stack[-1] == name)}
            for name in "abcd"]
        for ranking, field in (("by_self", "self_ns"), ("by_total", "total_ns")):
            self.assertEqual(report[ranking], sorted(expected, key=itemgetter(field), reverse=True))
        self.assertEqual(report["slice_ns"], root_time)
        self.assertEqual(stats(trace, "--top", "1")["by_self"], report["by_self"][:1])

    def test_rows_are_the_slices_that_a_viewer_shows(self) -> None:
        trace = random_trace(1, [style for style in EVERY_STYLE if not style.is_deep], roots=12)
        shown = viewing.view(self.convert(self.save("trees.fxt", trace), "pftrace"), False)
        # Perfetto output nests pairs of no length by their times where it has flows to bind.
        self.assertEqual(
            {row["name"]: (row["start_ns"], row["duration_ns"], row["duration_ns"] and row["depth"])
             for row in table(trace)},
            {s.name: (s.start, s.duration, s.duration and s.depth) for s in shown.slices})

    def check_agreement(self, path: Path) -> None:
        trace, status = read_plain(path), expected_status(path)
        report, rows = stats(trace, status=status), table(trace, status=status)
        for row in rows:
            self.assertEqual({key: type(value) for key, value in row.items()}, COLUMNS)
            self.assertIsInstance(json.loads(row["args"]), dict)
        slices = [row for row in rows if not row["async"]]
        root_time = sum(row["duration_ns"] for row in slices if row["depth"] == 0)
        self.assertEqual((report["slice_count"], report["async_count"], report["slice_ns"]),
                         (len(slices), len(rows) - len(slices), root_time))
        self.assertEqual(sum(row["self_ns"] for row in slices), root_time)
        self.assertEqual(sum(kind["bytes"] for kind in report["kinds"]), len(trace))
        if slices:
            self.assertEqual(folded_stacks(trace, status=status).total(), root_time)

    def test_the_summaries_of_each_fixture_agree(self) -> None:
        self.check_each(fixture_files(), self.check_agreement)

    def test_sums_agree_with_perfetto(self) -> None:
        source = corpus_file("magic-trace/c-demo.fxt.gz")
        answer = run(setting("TRACE_PROCESSOR"), "-Q", SUMS_BY_NAME, source).decode()
        sums = [{key: bytes.fromhex(value).decode() if key == "name" else int(value)
                 for key, value in row.items()} for row in csv.DictReader(answer.split())]
        fields = ("count", "self_ns", "total_ns", "max_ns")
        trace = source.read_bytes()
        self.assertGreater(len(sums), 100)
        self.assertEqual(by_name(stats(trace)["by_self"], *fields), by_name(sums, *fields))
        self.assertEqual(folded_stacks(trace).total(),
                         sum(at_root for at_root, in by_name(sums, "at_root").values()))

    def test_unfinished_slices_run_to_the_last_event(self) -> None:
        trace = trace_of(fxt.end(5, THREAD), fxt.begin(10, THREAD, "outer"),
                         fxt.begin(30, THREAD, "inner"), fxt.async_begin(40, THREAD, "span", 1),
                         fxt.begin(20, OTHER_THREAD, "mixed"),
                         fxt.complete(25, 35, OTHER_THREAD, "done"),
                         fxt.instant(100, THREAD, "last"))
        self.assertEqual(by_name(table(trace), "duration_ns", "self_ns", "finished"),
                         {"outer": (90, 20, False), "inner": (70, 70, False),
                          "span": (60, 60, False), "mixed": (80, 70, False),
                          "done": (10, 10, True)})

    def test_filters_apply_to_time_and_not_to_bytes(self) -> None:
        trace = trace_of(fxt.begin(0, THREAD, "main"), fxt.complete(10, 50, THREAD, "a"),
                         fxt.complete(20, 30, THREAD, "b"), fxt.instant(100, THREAD, "last"))
        cases: dict[tuple[str, ...], dict[Stack, int]] = {
            ("--max-depth", "1"): {("main",): 100},
            ("--exclude-name", "a"): {("main",): 90, ("main", "b"): 10},
            ("--begin", "25ns", "--end", "60ns"):
                {("main",): 10, ("main", "a"): 20, ("main", "a", "b"): 5}}
        for options, expected in cases.items():
            self_times = {stack[-1]: (time,) for stack, time in expected.items()}
            report = stats(trace, *options)
            self.assertEqual(folded_stacks(trace, *options), expected)
            self.assertEqual(by_name(table(trace, *options), "self_ns"), self_times)
            self.assertEqual(by_name(report["by_self"], "self_ns"), self_times)
            self.assertEqual(report["kinds"], stats(trace)["kinds"])

    def test_merged_rows_name_their_files(self) -> None:
        sources = {name: str(self.save("in.fxt", trace_of(fxt.complete(0, 5, THREAD, name))))
                   for name in "ab"}
        lines = traceconv(*sources.values(), "-o", "-", "--to", "jsonl").splitlines()
        self.assertEqual({row["name"]: row["file"] for row in map(json.loads, lines)}, sources)

    def test_each_input_format_gives_the_same_stacks(self) -> None:
        source = FIXTURES / "thumbnails.fxt"
        for extension in ("json.gz", "pftrace"):
            with self.subTest(extension):
                trace = self.convert(source, extension).read_bytes()
                self.assertEqual(folded_stacks(trace), folded_stacks(source.read_bytes()))
                report = stats(trace)
                self.assertEqual(sum(kind["bytes"] for kind in report["kinds"]), report["bytes"])

    def test_a_partial_overlap_starts_a_stack_of_its_own(self) -> None:
        trace = trace_of(fxt.complete(0, 100, THREAD, "a"), fxt.complete(50, 150, THREAD, "b"),
                         fxt.complete(110, 120, THREAD, "c"))
        self.assertEqual(folded_stacks(trace), {("a",): 100, ("b",): 90, ("b", "c"): 10})

    def test_deep_recursion_stays_one_stack(self) -> None:
        depth = 600
        trace = trace_of(*(fxt.complete(n, 2 * depth - n, THREAD, "f") for n in range(depth)),
                         *(fxt.begin(n, OTHER_THREAD, "g") for n in range(depth)),
                         *(fxt.end(2 * depth - n, OTHER_THREAD) for n in range(depth)))
        self.assertEqual(folded_stacks(trace), {(name,) * (n + 1): 2 for name in "fg"
                                                for n in range(depth)})
        self.assertEqual(by_name(stats(trace)["by_total"], "count", "total_ns"),
                         dict.fromkeys("fg", (depth, 2 * depth)))

    def test_stacks_are_of_slices_or_else_samples_or_else_spans(self) -> None:
        spans = [fxt.process_name(1, "app"), fxt.thread_name(THREAD, "main"),
                 fxt.async_begin(0, THREAD, "load", 1, category="net"),
                 fxt.async_begin(5, THREAD, "load", 2, category="net"),
                 fxt.async_begin(6, THREAD, "wait", 2, category="net"),
                 fxt.async_end(10, OTHER_THREAD, "load", 1, category="net"),
                 fxt.async_end(25, OTHER_THREAD, "load", 2, category="net"),
                 fxt.async_end(46, OTHER_THREAD, "wait", 2, category="net")]
        samples = [fxt.backtrace(time, THREAD, inner, 0xa0) for time, inner in enumerate((1, 2, 1))]
        everything = trace_of(*spans, *samples, fxt.complete(0, 7, THREAD, "load"))
        self.assertEqual(folded_stacks(trace_of(*spans)),
                         {("app", "net", "load"): 30, ("app", "net", "wait"): 40})
        self.assertEqual(folded_stacks(trace_of(*spans, *samples)),
                         {("app", "main", "0xa0", "0x1"): 2, ("app", "main", "0xa0", "0x2"): 1})
        self.assertEqual(folded_stacks(everything), {("app", "main", "load"): 7})
        report = stats(everything)
        self.assertEqual(by_name(report["async"], "count", "total_ns"),
                         {"load": (2, 30), "wait": (1, 40)})
        self.assertEqual(by_name(report["by_total"], "count", "total_ns"), {"load": (1, 7)})

    def test_names_stay_text(self) -> None:
        frames: dict[str | bytes, str] = {
            "a;b": "a:b", "two\r\nlines": "two  lines", b"bad\xff": "bad\ufffd", "": "(unnamed)",
            "pass 2": "pass_2", "2 passes": "2 passes", "\x1b[2J\0\"": " [2J \""}
        trace = trace_of(*(fxt.complete(n, n + 1, THREAD, name) for n, name in enumerate(frames)))
        texts = {name if isinstance(name, str) else name.decode(errors="replace")
                 for name in frames}
        self.assertEqual(folded_stacks(trace), {(frame,): 1 for frame in frames.values()})
        self.assertEqual({row["name"] for row in table(trace)}, texts)
        self.assertEqual({row["name"] for row in stats(trace)["by_self"]}, texts)
        text = traceconv("stats", "-", stdin=trace).decode()
        self.assertTrue(text.replace("\n", "").isprintable())

    def test_a_row_has_exact_times_and_the_arguments_of_both_ends(self) -> None:
        start = 2**62 + 1
        source = self.save("one.fxt", trace_of(
            fxt.begin(start, THREAD, "copy", fxt.string("to", 'a"b'), fxt.int32("n", 1),
                      category="io"),
            fxt.end(start + 3, THREAD, "", fxt.int64("n", 2**63 - 1)),
            fxt.process_name(1, "app"), fxt.thread_name(THREAD, "main")))
        self.assertEqual(json.loads(self.convert(source, "jsonl").read_bytes()), {
            "file": str(source), "pid": 1, "process": "app", "tid": 2, "thread": "main",
            "name": "copy", "category": "io", "start_ns": start, "duration_ns": 3, "self_ns": 3,
            "depth": 0, "async": False, "finished": True,
            "args": '{"to":"a\\"b","n":9223372036854775807}',
            "id": 1, "parent_id": 0, "track": "main"})

    def test_sums_past_64_bits_are_exact(self) -> None:
        trace = trace_of(*(fxt.complete(0, 2**62 + 1, (1, tid), "long") for tid in range(1, 10)))
        self.assertEqual(folded_stacks(trace), {("long",): 9 * (2**62 + 1)})
        self.assertEqual(stats(trace)["slice_ns"], 9 * (2**62 + 1))

    def test_percentiles_are_exact_for_few_and_close_for_many(self) -> None:
        chance = random.Random(2)
        durations = {name: [round(chance.lognormvariate(14, 3)) for _ in range(count)]
                     for name, count in (("few", MAX_EXACT_COUNT), ("many", MAX_EXACT_COUNT + 1))}
        rows = stats(trace_of(*(fxt.complete(n << 45, (n << 45) + duration, (1, tid), name)
                                for tid, name in enumerate(durations)
                                for n, duration in enumerate(durations[name]))))["by_self"]
        self.assertEqual(len(rows), 2)
        for row in rows:
            for field, value in timing_of(durations[row["name"]]).items():
                error = PERCENTILE_ERROR if row["name"] == "many" and field[0] == "p" else 0
                self.assertLessEqual(abs(row[field] - value), value * error)

    def test_bytes_are_put_down_to_kinds_threads_categories_and_names(self) -> None:
        begin = fxt.begin(10, THREAD, "work", fxt.string("text", "x" * 100), category="big")
        end, mark = fxt.end(30, THREAD), fxt.instant(15, (7, 8), "mark", category="small")
        begin_size, end_size, mark_size = (len(fxt.encode([block])) for block in (begin, end, mark))
        trace = trace_of(begin, mark, mark, end, fxt.thread_name((7, 8), "marker"))
        report = stats(trace)
        work, marks = (2, begin_size + end_size), (2, 2 * mark_size)
        overview = {"format": "fxt", "bytes": len(trace), "events": 4, "start_ns": 10,
                    "duration_ns": 20, "process_count": 2, "thread_count": 2}
        self.assertEqual({field: report[field] for field in overview}, overview)
        self.assertEqual(report["kinds"][0], {"name": "begin", "count": 1, "bytes": begin_size})
        self.assertEqual(by_name(report["names"], "count", "bytes"), {"work": work, "mark": marks})
        self.assertEqual(by_name(report["categories"], "count", "bytes"),
                         {"big": work, "small": marks})
        self.assertEqual([tuple(row.values()) for row in report["threads"]],
                         [(1, "", 2, "", 0, *work), (7, "", 8, "marker", 0, *marks)])

    def test_the_records_of_a_packet_share_its_bytes(self) -> None:
        report = stats((FIXTURES / "incremental-deflate.pftrace").read_bytes())
        sizes = {kind["name"]: kind["bytes"] / kind["count"] for kind in report["kinds"]}
        self.assertEqual(sum(kind["bytes"] for kind in report["kinds"]), report["bytes"])
        self.assertAlmostEqual(sizes["begin"], sizes["end"], delta=sizes["begin"] / 2)
        self.assertGreater(sizes["begin"], 2)

    def test_bytes_follow_records_that_a_reader_holds_back(self) -> None:
        source = self.save("spans.fxt", trace_of(*(record for n in range(0, 500, 5) for record in (
            fxt.async_begin(n, THREAD, "span", 1, fxt.string("text", f"{n:1000}")),
            fxt.async_end(n + 1, THREAD, "span", 1), fxt.instant(n + 2, THREAD, "mark")))))
        sizes = by_name(stats(self.convert(source, "pftrace").read_bytes())["names"], "bytes")
        self.assertGreater(sizes["span"], (100 * 1000,))
        self.assertLess(sizes["mark"], (100 * 50,))

    def test_rates(self) -> None:
        trace = trace_of(
            fxt.begin(0, THREAD, "on end", fxt.int32("n", 999)),
            fxt.end(500, THREAD, "", fxt.uint64("n", 2**64 - 1)),
            fxt.begin(500, THREAD, "on end"), fxt.end(1000, THREAD, "", fxt.uint32("n", 2)),
            fxt.begin(1000, THREAD, "on begin", fxt.int32("n", -4)), fxt.end(3000, THREAD),
            fxt.complete(0, 100, OTHER_THREAD, "recursive", fxt.double("n", 1.5)),
            fxt.complete(10, 20, OTHER_THREAD, "recursive", fxt.int32("n", 1)),
            fxt.complete(200, 200, OTHER_THREAD, "no time", fxt.int32("n", 3)),
            fxt.complete(300, 400, OTHER_THREAD, "text", fxt.string("n", "5")),
            fxt.async_begin(0, THREAD, "span", 1),
            fxt.async_end(10, THREAD, "span", 1, fxt.int32("n", 5)))
        self.assertEqual([tuple(row.values()) for row in stats(trace, "--rate", "n")["rates"]],
                         [("on end", 2, 1000, 2**64 + 1, 2**64 * 1e6), ("span", 1, 10, 5, 5e8),
                          ("no time", 1, 0, 3, None), ("recursive", 2, 100, 2.5, 2.5e7),
                          ("on begin", 1, 2000, -4, -2e6)])
        self.assertNotIn("rates", stats(trace))


def blocks_of(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)


class ManualTest(AcceptanceTest):
    def test_the_example_of_stats_is_current(self) -> None:
        command, shown = blocks_of("console")[0].split("\n", 1)
        arguments = [str(FIXTURES.parent / word) if "/" in word else word
                     for word in command.split()[2:]]
        self.assertEqual(traceconv(*arguments).decode().replace(f"{FIXTURES.parent}/", ""), shown)

    def test_each_field_is_described(self) -> None:
        report = stats((FIXTURES / "demo.ftf").read_bytes(), "--rate", "rows")
        rows = [value[0] for key, value in report.items()
                if isinstance(value, list) and key != "files"]
        described = set(re.findall(r"`(\w+)`", MANUAL.read_text()))
        self.assertEqual(set(report).union(*rows) - described, set())
