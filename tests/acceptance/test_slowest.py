"""`slowest` finds the longest slices and their cause, and the options that look inside slices."""

import json
import random
import re
from collections import Counter
from pathlib import Path

from harness import FIXTURES, AcceptanceTest, expected_status, fixture_files, read_plain, traceconv
from test_summaries import (
    OTHER_THREAD,
    THREAD,
    Row,
    Stack,
    by_name,
    folded_stacks,
    random_calls,
    stats,
    table,
    trace_of,
)

import fxt

Call = tuple[Stack, int, int]
Shape = tuple[str, int, int, int]


def slowest(trace: bytes, *options: str, status: int = 0) -> Row:
    report: Row = json.loads(
        traceconv("slowest", "-", "--json", *options, stdin=trace, status=status)
    )
    return report


def undescribed(report: bytes, manual: str) -> set[str]:
    return {key for key in re.findall(r'"(\w+)":', report.decode()) if f"`{key}`" not in manual}


def shapes(rows: list[Row]) -> Counter[Shape]:
    return Counter((row["name"], row["tid"], row["start_ns"], row["duration_ns"]) for row in rows)


def random_threads(seed: int) -> tuple[bytes, dict[int, list[Call]]]:
    chance = random.Random(seed)
    calls = {tid: list(random_calls(chance, 0, 10**5)) for tid in (1, 2, 3)}
    records = []
    for tid, own in calls.items():
        for stack, start, end in own:
            records += (
                [fxt.complete(start, end, (1, tid), stack[-1])]
                if chance.random() < (tid - 1) / 2
                else [fxt.begin(start, (1, tid), stack[-1]), fxt.end(end, (1, tid))]
            )
    return trace_of(*chance.sample(records, len(records))), calls


def requests(count: int, slow: set[int]) -> bytes:
    """On two threads at once. The slow ones also wait for a lock, twice, inside their query."""
    records = []
    for n in range(count):
        start, thread, wait = 500 * n, (THREAD, OTHER_THREAD)[n % 2], 400 * (n in slow)
        records += [
            fxt.begin(start, thread, "request", fxt.int32("n", n)),
            fxt.complete(start + 10, start + 510 + wait, thread, "query"),
            *[
                fxt.complete(start + at, start + at + 200, thread, "lock")
                for at in (20, 300)
                if wait
            ],
            fxt.end(start + 540 + wait, thread, "", fxt.string("result", "ok")),
        ]
    return trace_of(*records)


class SlowestTest(AcceptanceTest):
    def check_against_table(self, path: Path) -> None:
        trace, status = read_plain(path), expected_status(path)
        rows = [row | {"args": json.loads(row["args"])} for row in table(trace, status=status)]
        found = slowest(trace, "--top=3", status=status)["rows"]
        self.assertEqual(
            [(row["duration_ns"], row["start_ns"]) for row in found],
            [
                (-duration, start)
                for duration, start in sorted(
                    (-row["duration_ns"], row["start_ns"]) for row in rows
                )[:3]
            ],
        )
        for row in found:
            cut = row.pop("cut").split()
            self.assertIn(row, [{field: other[field] for field in row} for other in rows])
            if row["finished"] and row["duration_ns"]:
                self.assertLessEqual(shapes([row]), shapes(table(trace, *cut, status=status)))

    def test_rows_are_the_longest_of_the_table_and_can_be_cut_out(self) -> None:
        self.check_each(fixture_files(), self.check_against_table)

    def test_the_cause_of_slow_calls(self) -> None:
        for count, slow in ((40, {7}), (1000, {5, 500, 998}), (9000, set(range(3, 9000, 30)))):
            report = slowest(requests(count, slow), "--only=request", "--top=3")
            first, calls = report["rows"][0], report["calls"]
            self.assertEqual(
                (first["duration_ns"], first["args"]), (940, {"n": min(slow), "result": "ok"})
            )
            self.assertEqual(
                [bar["count"] for bar in calls["histogram"]],
                [count - len(slow), *[0] * 10, len(slow)],
            )
            self.assertEqual(
                (calls["slow"]["count"], calls["typical"]["count"]), (len(slow), count - len(slow))
            )
            self.assertEqual(
                [(row["name"], row["extra_ns"], row["slow_count"]) for row in calls["why"]],
                [("lock", 400, 2 * len(slow)), ("(itself)", 0, len(slow)), ("query", 0, len(slow))],
            )

    def test_causes_add_up_despite_recursion(self) -> None:
        trace, threads = random_threads(3)
        calls = slowest(trace, "--only=a", "--top=100")["calls"]
        self.assertEqual(
            calls["count"],
            sum(
                stack[-1] == "a" and "a" not in stack[:-1]
                for own in threads.values()
                for stack, _, _ in own
            ),
        )
        for group in ("slow", "typical"):
            self.assertGreater(calls[group]["count"], 0)
            self.assertEqual(
                sum(row[f"{group}_ns"] for row in calls["why"]), calls[group]["total_ns"]
            )

    def test_only_one_name_is_explained(self) -> None:
        self.assertNotIn("calls", slowest(requests(10, {1}), "--only=*e*"))
        steps = trace_of(
            *(fxt.complete(100 * n, 100 * n + 5, THREAD, f"step#{n}") for n in range(12))
        )
        calls = slowest(steps, "--only=step*")["calls"]
        self.assertEqual((calls["name"], calls["count"], calls["why"]), ("step#", 12, []))

    def test_the_text_has_it_all_and_no_controls(self) -> None:
        text = traceconv("slowest", "-", "--only=request", stdin=requests(40, {7})).decode()
        for part in (
            "--begin @0.000003500s --for 940ns --pid 1 --tid 3",
            '{"n":7,"result":"ok"}',
            "39  " + "#" * 40,
        ):
            self.assertIn(part, text)
        self.assertRegex(text, r"\+400 ns +400 ns +0 ns +2\.0 +0\.0  lock")
        odd = "\x1b[2J\x9b\u202e"
        trace = trace_of(
            fxt.thread_name(THREAD, odd), fxt.complete(0, 9, THREAD, odd, fxt.string(odd, odd))
        )
        self.assertRegex(traceconv("slowest", "-", stdin=trace), rb"^[ -~\n]+$")

    def test_the_manual_is_current(self) -> None:
        manual = (FIXTURES.parent / "docs" / "slowest.md").read_text()
        command, shown = manual.split("```console\n")[1].split("```")[0].split("\n", 1)
        arguments = [
            str(FIXTURES.parent / word) if "/" in word else word for word in command.split()[2:]
        ]
        self.assertEqual(traceconv(*arguments).decode().replace(f"{FIXTURES.parent}/", ""), shown)
        self.assertEqual(undescribed(traceconv(*arguments, "--json"), manual), set())


class FocusTest(AcceptanceTest):
    def kept(self, trace: bytes, *options: str) -> Counter[Shape]:
        """What a summary keeps, which a cut, a copy of JSON and a split must keep too."""
        expected = shapes(table(trace, *options))
        for source in (trace, traceconv("-", "--to=json", stdin=trace)):
            for form in ("json", "fxt"):
                cut = traceconv("-", f"--to={form}", *options, stdin=source)
                self.assertEqual(shapes(table(cut)), expected, form)
            part = self.scratch("part.json")
            traceconv("split", "-", "-o", part, "--every=1h", *options, stdin=source)
            self.assertEqual(
                sum(
                    (shapes(table(path.read_bytes())) for path in part.parent.iterdir()),
                    Counter[Shape](),
                ),
                expected,
            )
        return expected

    def test_inside_random_calls(self) -> None:
        trace, threads = random_threads(1)
        for options, names in ((["--inside=a"], "abcd"), (["--inside=a", "--name=[bc]"], "bc")):
            self.assertEqual(
                self.kept(trace, *options),
                Counter(
                    (stack[-1], tid, start, end - start)
                    for tid, own in threads.items()
                    for stack, start, end in own
                    if "a" in stack and stack[-1] in names
                ),
            )

    def test_the_slowest_of_random_calls(self) -> None:
        for seed in range(3):
            trace, threads = random_threads(seed)
            for wanted in threads:
                first, last = max(
                    ((start, end) for stack, start, end in threads[wanted] if stack[-1] == "c"),
                    key=lambda span: span[1] - span[0],
                )
                self.assertEqual(
                    self.kept(trace, "--slowest=c", f"--tid={wanted}"),
                    Counter(
                        (stack[-1], wanted, max(start, first), min(end, last) - max(start, first))
                        for stack, start, end in threads[wanted]
                        if start < last and end > first
                    ),
                )

    def test_the_slowest_has_its_edges_and_none_of_its_neighbours(self) -> None:
        def pair(start: int, end: int, name: str, *inner: list[fxt.Block]) -> list[fxt.Block]:
            return [fxt.begin(start, THREAD, name), *sum(inner, []), fxt.end(end, THREAD)]

        trace = trace_of(
            fxt.complete(0, 99, OTHER_THREAD, "other"),
            *pair(
                0,
                90,
                "main",
                pair(1, 10, "f"),
                pair(10, 10, "before"),
                pair(10, 30, "f", pair(10, 10, "first"), pair(30, 30, "last")),
                pair(30, 30, "after"),
                pair(30, 50, "f"),
            ),
        )
        self.assertEqual(
            list(shapes(table(trace, "--slowest=f"))),
            [("first", 2, 10, 0), ("last", 2, 30, 0), ("f", 2, 10, 20), ("main", 2, 10, 20)],
        )
        self.assertIn(("after", 2, 30, 0), shapes(table(trace, "--slowest=after")))
        self.assertEqual(
            shapes(table(trace, "--slowest=f", "--begin=15ns", "--end=48ns")),
            {("f", 2, 30, 18): 1, ("main", 2, 30, 18): 1},
        )
        self.assertEqual(table(trace, "--slowest=absent"), [])
        self.assertEqual(
            list(folded_stacks(trace, "--slowest=*", "--exclude-name=other"))[0], ("main",)
        )

    def test_the_slowest_may_be_a_span_or_never_end(self) -> None:
        trace = trace_of(
            fxt.async_begin(0, THREAD, "outer", 1),
            fxt.async_begin(10, THREAD, "job", 1),
            fxt.async_begin(11, THREAD, "job", 2),
            fxt.async_begin(12, THREAD, "step", 1),
            fxt.async_end(15, THREAD, "step", 1),
            fxt.async_end(20, THREAD, "job", 2),
            fxt.begin(25, THREAD, "hang"),
            fxt.async_end(40, OTHER_THREAD, "job", 1),
            fxt.async_end(50, THREAD, "outer", 1),
        )
        self.assertEqual(
            shapes(table(trace, "--slowest=job")),
            {("outer", 2, 10, 30): 1, ("job", 2, 10, 30): 1, ("step", 2, 12, 3): 1},
        )
        self.assertEqual(shapes(table(trace, "--slowest=hang")), {("hang", 2, 25, 25): 1})

    def test_the_slowest_on_a_clock_that_is_moved(self) -> None:
        events = [
            {"ph": "X", "pid": 1, "tid": 2, "ts": ts, "dur": dur, "name": "f"}
            for ts, dur in ((-100, 30), (-50, 20), (0, 10))
        ]
        part = self.scratch("part.fxt")
        traceconv(
            "split",
            "-",
            "-o",
            part,
            "--every=1h",
            "--slowest=f",
            "--begin=@-60us",
            stdin=json.dumps(events).encode(),
        )
        [piece] = part.parent.iterdir()
        self.assertEqual([row["duration_ns"] for row in table(piece.read_bytes())], [20000])

    def test_other_events_go_with_their_thread(self) -> None:
        trace = trace_of(
            fxt.instant(1, THREAD, "early"),
            fxt.complete(10, 20, THREAD, "f"),
            fxt.instant(12, THREAD, "mark"),
            fxt.instant(12, OTHER_THREAD, "elsewhere"),
            fxt.async_begin(13, THREAD, "span", 1),
            fxt.async_end(30, THREAD, "span", 1),
            fxt.context_switch(14, 0, 2, 3, 3),
            fxt.instant(25, THREAD, "late"),
        )
        for option in ("--inside=f", "--slowest=f"):
            cut = traceconv("-", "--to=fxt", option, stdin=trace)
            self.assertCountEqual(
                [row["name"] for row in stats(cut)["names"]], ["f", "mark", "span"]
            )
            self.assertNotIn("context_switch", by_name(stats(cut)["kinds"]))

    def test_for_is_the_length_of_the_window(self) -> None:
        trace = trace_of(fxt.complete(1000, 9000, THREAD, "f"))
        for options, kept in {
            "": (1000, 2000),
            "--begin=1us": (2000, 2000),
            "--begin=@4us": (4000, 2000),
            "--end=5us": (4000, 2000),
            "--end=@5us": (3000, 2000),
            "--end=1us": (1000, 1000),
        }.items():
            self.assertEqual(
                shapes(table(trace, "--for=2us", *options.split())), {("f", 2, *kept): 1}
            )
        traceconv("stats", "-", "--begin=1s", "--end=3s", "--for=1s", stdin=trace, status=2)

    def test_naming_by_an_argument(self) -> None:
        trace = trace_of(
            fxt.complete(0, 50, THREAD, "Source", fxt.string("file", "a.h")),
            fxt.begin(10, THREAD, "Source", fxt.string("file", "early")),
            fxt.end(20, THREAD, "", fxt.string("file", "b.h")),
            fxt.complete(60, 61, THREAD, "Source", fxt.string("other", "c.h")),
            fxt.async_begin(70, THREAD, "read", 1),
            fxt.async_end(75, THREAD, "read", 1, fxt.int32("file", -3)),
        )
        names = {name for name, *_ in self.kept(trace, "--name-by=file")}
        self.assertEqual(names, {"Source: a.h", "Source: b.h", "Source", "read: -3"})
        for option, count in {
            "--only=Source": 3,
            "--name=Source": 3,
            "--only=*b.h": 1,
            "--inside=Source: a.h": 2,
            "--exclude-name=Source": 0,
        }.items():
            self.assertEqual(len(stats(trace, "--name-by=file", option)["by_self"]), count, option)
