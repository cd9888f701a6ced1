"""Sampled profiles, judged by readers written here, by pprof and by Perfetto."""

import gzip
import json
import re
import shutil
import unittest
from collections import Counter
from itertools import accumulate
from operator import itemgetter
from pathlib import Path
from typing import Any

from harness import FIXTURES, AcceptanceTest, read_plain, run, setting, traceconv
from protobuf import Message

Totals = Counter[str]
PERF, PPROF, V8 = (FIXTURES / f"profile.{name}" for name in ("perf", "pprof", "cpuprofile"))
CHUNKS = FIXTURES / "profile-chunks.json"
OUTPUTS = ("json", "pftrace", "fxt", "folded", "svg", "jsonl", "pprof", "speedscope.json")


def profiles(pattern: str) -> list[Path]:
    return sorted((setting("TRACECONV_CORPUS") / "profiles").glob(pattern))


def folded(*arguments: str | Path) -> Totals:
    lines = traceconv(*arguments, "--to", "folded", "-o", "-").decode().splitlines()
    return Counter({stack: int(weight) for stack, weight in (s.rsplit(" ", 1) for s in lines)})


def stats(*arguments: str | Path) -> Any:
    return json.loads(traceconv("stats", "--json", "--top", "100000", *arguments))


def v8_stacks(profile: Any) -> tuple[Totals, Totals]:
    """The samples and the nanoseconds of each stack. The last sample lasts the mean interval."""
    names = {n["id"]: n["callFrame"]["functionName"] or "(anonymous)" for n in profile["nodes"]}
    parents = {child: n["id"] for n in profile["nodes"] for child in n.get("children", ())}
    samples = sorted(zip(accumulate(1000 * delta for delta in profile["timeDeltas"]),
                         profile["samples"]), key=itemgetter(0))
    times = [time for time, _ in samples]
    ends = [*times[1:], times[-1] + (times[-1] - times[0]) // (len(times) - 1)]
    counts, lengths = Totals(), Totals()
    for (time, node), end in zip(samples, ends):
        stack = [names[node]]
        while parents.get(node) in parents:
            node = parents[node]
            stack.append(names[node])
        counts[";".join(reversed(stack))] += 1
        lengths[";".join(reversed(stack))] += end - time
    return counts, +lengths


def pprof_stacks(data: bytes) -> dict[str, Totals]:
    """For each sample type."""
    profile = Message(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    strings = [text.decode() for text in profile.blobs(6)]
    functions = {f.integer(1): strings[f.integer(2)] for f in profile.messages(5)}
    places = {place.integer(1): [functions[line.integer(1)] for line in place.messages(4)]
              for place in profile.messages(4)}
    totals = {strings[kind.integer(1)]: Totals() for kind in profile.messages(1)}
    for sample in profile.messages(2):
        stack = [name for place in sample.packed(1) + sample.integers(1) for name in places[place]]
        for total, value in zip(totals.values(), sample.packed(2) + sample.integers(2)):
            total[";".join(reversed(stack))] += value
    return {name: +total for name, total in totals.items()}


def respelled(totals: Totals) -> Totals:
    """A number at the end of a frame is joined to it."""
    return Counter({re.sub(r" (\d[\d.]*)(?=;|$)", r"_\1", s): n for s, n in totals.items()})


class RealProfileTest(AcceptanceTest):
    def test_each_converts_to_each_output(self) -> None:
        self.check_each([(source, output) for source in profiles("*/*") for output in OUTPUTS],
                        lambda case: self.convert(case[0], case[1], "--samples"))

    def test_v8_stacks_have_their_samples_and_times(self) -> None:
        def check(source: Path) -> None:
            counts, lengths = v8_stacks(json.loads(read_plain(source)))
            self.assertEqual(folded(source, "--weight", "samples"), respelled(counts))
            self.assertEqual(folded(source), respelled(lengths))

        self.check_each([V8, *profiles("cpuprofile/[cdn]*")], check)

    def test_pprof_keeps_each_weight_of_each_stack(self) -> None:
        def check(source: Path) -> None:
            expected = pprof_stacks(source.read_bytes())
            output = self.convert(source, "pprof").read_bytes()
            self.assertTrue(output.startswith(b"\x1f\x8b"))
            self.assertEqual(pprof_stacks(output), expected)
            for name, totals in expected.items():
                if totals:
                    self.assertEqual(folded(source, "--weight", name), respelled(totals))

        self.check_each([PPROF, *profiles("pprof/*")], check)

    def test_perf_samples_are_all_counted(self) -> None:
        def check(source: Path) -> None:
            headers = re.findall(r"^.*\d: +(\d*) *cpu-clock:", source.read_text(), re.MULTILINE)
            self.assertEqual(folded(source).total(), sum(int(period or 1) for period in headers))
            self.assertEqual(stats(source)["sample_count"], len(headers))

        self.check_each(profiles("perf-script/*"), check)

    def test_go_shows_the_same_of_our_pprof(self) -> None:
        def shown(path: Path) -> list[list[str]]:
            text = run("go", "tool", "pprof", "-top", "-lines", "-nodefraction=0", path).decode()
            rows = (line.split() for line in text[text.index("cum%"):].splitlines()[1:])
            return sorted([row[0], row[3], *row[5:]] for row in rows)

        if not shutil.which("go"):
            raise unittest.SkipTest("go is not on PATH")
        for source in profiles("pprof/*"):
            self.assertEqual(shown(self.convert(source, "pprof")), shown(source), source)

    def test_perfetto_shows_each_sample_without_an_error(self) -> None:
        def check(case: tuple[str, int]) -> None:
            query = ("select count(*), count(callsite_id), (select count(*) from stats "
                     "where value > 0 and severity != 'info') from perf_sample")
            output = self.convert(setting("TRACECONV_CORPUS") / case[0], "pftrace", "--sort")
            rows = run(setting("TRACE_PROCESSOR"), "-Q", query, output).decode().split()
            self.assertEqual(rows[-1], f"{case[1]},{case[1]},0")

        setting("TRACE_PROCESSOR")
        setting("TRACECONV_CORPUS")
        self.check_each([("android/perf-samples.pftrace.gz", 684),
                         ("profiles/perf-script/forks.txt", 561),
                         ("profiles/chunks/chrome70-worker.json.gz", 3380)], check)

    def test_speedscope_shows_calls_of_no_length(self) -> None:
        source = next(setting("TRACECONV_CORPUS").glob("fxt/*/c-hello-world.fxt.gz"))
        shown = run(setting("VIEWERS"), self.convert(source, "speedscope.json"))
        self.assertIn(b" speedscope=17296 ", shown)


class SampleAnswersTest(AcceptanceTest):
    def test_slices_count_unless_samples_are_asked_for(self) -> None:
        self.assertEqual(folded(CHUNKS), {"RunTask": 7_000_000})
        self.assertEqual(folded(CHUNKS, "--samples"), folded(V8))
        self.assertEqual(folded(CHUNKS, "--weight", "samples").total(), 6)
        self.assertEqual(stats(CHUNKS)["by_self"][0]["name"], "RunTask")

    def test_stats_give_self_and_total_weights(self) -> None:
        report = stats(PERF)
        keys = "sample_count", "weight", "unit", "total_weight"
        self.assertEqual([report[key] for key in keys], [6, "cpu-clock", "ns", 6_000_000])
        self.assertEqual([(r["name"], r["self_ns"], r["total_ns"]) for r in report["by_self"]],
                         [("copy", 3e6, 3e6), ("parse", 2e6, 5e6), ("main", 1e6, 6e6)])
        recursive = self.save("r.folded", b"a;b;a 4\na;b 1\n")
        self.assertEqual([(r["name"], r["self"], r["total"]) for r in stats(recursive)["by_self"]],
                         [("a", 4, 5), ("b", 1, 5)])
        self.assertIn(b"3.00 ms   50.00%", traceconv("stats", PERF))

    def test_filters_take_frames_for_slices(self) -> None:
        cases = {
            ("--inside", "parse"): {"parse": 2, "parse;copy": 3},
            ("--exclude-name", "parse"): {"main": 3, "main;copy": 3},
            ("--name", "[pc]*"): {"parse": 2, "parse;copy": 3},
            ("--max-depth", "2"): {"main": 1, "main;parse": 5},
            ("--begin", "1ms", "--end", "3ms"): {"main;parse": 1, "main;parse;copy": 1},
            ("--name", "backtrace"): {"main": 1, "main;parse": 2, "main;parse;copy": 3},
            ("--exclude-name", "backtrace"): {},
        }
        for options, expected in cases.items():
            self.assertEqual(folded(V8, "--weight", "samples", *options), expected, options)

    def test_a_chart_has_the_times_of_the_samples(self) -> None:
        for extension in ("json", "pftrace", "fxt"):
            self.assertEqual(folded(self.convert(PERF, extension, "--samples")), folded(PERF))
        table = traceconv(CHUNKS, "--samples", "--to", "jsonl", "-o", "-").splitlines()
        self.assertEqual(
            sorted((row["name"], row["start_ns"], row["duration_ns"])
                   for row in map(json.loads, table)),
            [("RunTask", 5.5e6, 7e6), ("copy", 8e6, 3e6), ("main", 6e6, 6e6), ("parse", 7e6, 5e6)])

    def test_samples_can_be_picked_by_the_slice_that_they_lie_in(self) -> None:
        self.assertEqual(folded(CHUNKS, "--samples", "--slowest", "RunTask"), folded(V8))
        self.assertEqual(folded(CHUNKS, "--samples", "--inside", "RunTask"), folded(V8))

    def test_diff_gates_a_profile(self) -> None:
        def heap(name: str, size: int) -> Path:
            return self.save(name, json.dumps({"head": {
                "id": 1, "selfSize": 1 << 20, "callFrame": {"functionName": "main"}, "children": [
                    {"id": 2, "selfSize": size, "callFrame": {"functionName": "load"}}]}}).encode())

        before, after = heap("before", 1 << 20), heap("after", 3 << 19)
        gate = ("--fail-above", "10%")
        report = json.loads(traceconv("diff", before, after, "--json", *gate, status=4))
        self.assertEqual((report["unit"], report["rows"][0]["name"], report["rows"][0]["change"]),
                         ("bytes", "load", 1 << 19))
        self.assertIn(b"+512.00 KiB", traceconv("diff", before, after))
        traceconv("diff", before, before, *gate)
        traceconv("diff", before, after, *gate, "--min-change", "1M")
        graph = self.scratch("diff.svg")
        traceconv("diff", before, after, "-o", graph)
        self.assertIn("1.00 MiB → 1.50 MiB", graph.read_text())

    def test_what_cannot_be_done_is_refused(self) -> None:
        slices = FIXTURES / "demo.ftf"
        commands: list[tuple[str | Path, ...]] = [
            ("stats", PPROF, "--weight", "heap"),
            ("stats", PPROF, "--begin", "1ms"), ("stats", PPROF, slices),
            ("diff", PPROF, slices), ("diff", PPROF, PERF),
            ("diff", PPROF, PPROF, "--metric", "p50"), ("diff", PPROF, PPROF, "--min-change", "1M")]
        for command in commands:
            self.assertEqual(traceconv(*command, status=1), b"")
