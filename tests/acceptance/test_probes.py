"""Probes become the slices that the differences of their times say, in every output."""

import json
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import fxt_meaning
import perfetto_viewer
import viewing
from fxt_reader import read_records
from harness import FIXTURES, IS_EXHAUSTIVE, AcceptanceTest, setting, traceconv
from timeline import Timeline

EXTENSIONS = ("pftrace", "json", "fxt")
UNTIMED = {"dtrace-real-default-usdt-no-timestamps.txt": 15,
           "dtrace-real-default-ustack-macos.txt": 13, "dtrace-real-flowindent-macos.txt": 24}
PATTERNS = [re.compile(pattern) for pattern in (
    r"^(?P<ns>\d+) \d+ (?P<tid>\d+) \S+:(?P<name>\w+) ",
    r"(?P<tid>\d+) +\[\d+\] +(?P<s>[\d.]+): +sdt_\w+:(?P<name>\w+):",
    r"^(?P<ns>\d+)\s+function(?P<side>-entry|-return): *[\w.]+:(?P<name>[\w<>]+):",
    r"^ +\d+ +\d+ +:(?P<name>[\w-]+) +(?P<ns>\d+)$")]
SIDE = re.compile(r"(.+?)(?:__|_|-)(?:(start|begin|entry)|end|done|return)")


class Firing(NamedTuple):
    time: int
    tid: int  # 0 if the file gives none
    name: str


class Shown(NamedTuple):
    start: int
    duration: int
    tid: int
    name: str


def firings_in(path: Path) -> Iterator[Firing]:
    if path.suffix == ".json":
        for probe in json.loads(path.read_text())["dtrace"]["probes"]:
            values = [item["value"] for item in probe.get("output", []) if "value" in item]
            if probe["id"] >= 0:
                yield Firing(probe["timestamp"], values[1] if values else 0, probe["name"])
        return
    for line in path.read_text().splitlines():
        for found in filter(None, (pattern.search(line) for pattern in PATTERNS)):
            fields = found.groupdict()
            time = int(fields["ns"]) if "ns" in fields else int(Fraction(fields["s"]) * 10**9)
            yield Firing(time, int(fields.get("tid", 0)), fields["name"] + fields.get("side", ""))


def slices_of(firings: Iterable[Firing]) -> list[Shown]:
    waiting: dict[tuple[int, str], list[Firing]] = defaultdict(list)
    slices, instants = [], []
    for firing in sorted(firings, key=lambda firing: firing.time):
        side = SIDE.fullmatch(firing.name)
        if side and side[2]:
            waiting[firing.tid, side[1]].append(firing)
        elif side and waiting[firing.tid, side[1]]:
            start = waiting[firing.tid, side[1]].pop().time
            slices.append(Shown(start, firing.time - start, firing.tid, side[1]))
        else:
            instants.append(firing)
    instants += [firing for starts in waiting.values() for firing in starts]
    return sorted(slices + [Shown(time, 0, tid, name) for time, tid, name in instants])


def view(output: Path, in_perfetto: bool) -> Timeline:
    if output.suffix == ".fxt" and not in_perfetto:
        return fxt_meaning.Interpreter().interpret(read_records(output.read_bytes()))
    return viewing.view(output, in_perfetto)


def shown_in(timeline: Timeline) -> list[Shown]:
    """An extra row of a thread counts as that thread."""
    names = timeline.thread_names
    tids = {name: thread.tid for thread, name in names.items() if name}
    tids["unknown thread"] = 0
    shown = []
    for item in timeline.slices:
        assert item.thread
        name = re.sub(r" \(overlap \d+\)$", "", names.get(item.thread, ""))
        tid = int(name[4:]) if name.startswith("tid ") else tids.get(name, item.thread.tid)
        shown.append(Shown(item.start, item.duration, tid, item.name))
    return sorted(shown)


def corpus_probes() -> Path:
    return setting("TRACECONV_CORPUS") / "probes"


def messages(*arguments: str | Path, status: int = 0) -> str:
    result = subprocess.run([setting("TRACECONV"), *arguments], capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stderr


class ProbesTest(AcceptanceTest):
    def check_slices(self, source: Path, expected: list[Shown], extension: str,
                     in_perfetto: bool = False, *options: str) -> None:
        self.assertTrue(expected)
        timeline = view(self.convert(source, extension, *options), in_perfetto)
        self.assertEqual(shown_in(timeline), expected)
        self.assertEqual(timeline.errors, {})

    def check_file(self, source: Path, extension: str, in_perfetto: bool = False) -> None:
        self.check_slices(source, slices_of(firings_in(source)), extension, in_perfetto)

    def timed_corpus(self) -> list[Path]:
        return [path for path in sorted(corpus_probes().iterdir()) if path.name not in UNTIMED]

    def test_each_tracer_gives_the_same_slices(self) -> None:
        expected = slices_of(firings_in(FIXTURES / "probes-bpftrace.txt"))
        self.assertEqual([(item.duration, item.name) for item in expected], [
            (0, "copy_start"), (0, "frame__done"), (5105, "copy"), (11311, "frame"),
            (7007, "lock"), (5205, "copy"), (0, "tick")])
        sources: dict[str, list[str]] = {
            "bpftrace.txt": [], "bpftrace.json": [], "perf.txt": [], "dtrace.json": [],
            "dtrace-quiet.txt": [], "dtrace-traced.txt": ["--columns", "time,pid,tid"]}
        for name, options in sources.items():
            for extension in EXTENSIONS:
                with self.subTest(f"{name} to {extension}"):
                    self.check_slices(FIXTURES / f"probes-{name}", expected, extension, False,
                                      *options)

    def test_corpus_in_every_format(self) -> None:
        cases = [(path, extension) for path in self.timed_corpus() for extension in EXTENSIONS]
        self.check_each(cases, lambda case: self.check_file(case[0], case[1]))

    def test_corpus_durations_in_perfetto(self) -> None:
        setting("TRACE_PROCESSOR")
        cases = [(path, extension) for path in self.timed_corpus()
                 for extension in (EXTENSIONS if IS_EXHAUSTIVE else EXTENSIONS[:1])]
        self.check_each(cases, lambda case: self.check_file(case[0], case[1], True))

    def test_shuffled_interleaving_and_lone_probes_in_perfetto(self) -> None:
        setting("TRACE_PROCESSOR")
        chance = random.Random(8)
        lines = [f"{5 * 10**9 + 1009 * number} 40 {chance.randint(41, 43)} "
                 f"app:{chance.choice('abc')}_{chance.choice(['start', 'end'])} 0\n"
                 for number in range(600)]
        chance.shuffle(lines)
        source = self.save("random.txt", "".join(lines).encode())
        self.check_each(EXTENSIONS, lambda extension: self.check_file(source, extension, True))

    def test_arguments_and_names_in_perfetto(self) -> None:
        setting("TRACE_PROCESSOR")
        source = self.save("perf.txt", b" copier 7/7 [001] 9.000000001: sdt_app:io_start: arg1=2\n"
                                       b" copier 7/7 [003] 9.000000009: sdt_app:io_end: arg1=512\n")
        shown = perfetto_viewer.view(self.convert(source, "pftrace"))
        (item,) = shown.slices
        self.assertEqual(item.args, {"arg1": 512, "start_arg1": 2, "cpu": 3, "start_cpu": 1})
        self.assertEqual((item.category, shown.process_names[7]), ("app", "copier"))
        self.assertEqual(shown.thread_names[item.thread] if item.thread else "", "copier")

    def test_corpus_without_times_is_ordered_instants_and_says_so(self) -> None:
        for name, count in UNTIMED.items():
            for extension in EXTENSIONS:
                with self.subTest(f"{name} to {extension}"):
                    output = self.scratch(f"out.{extension}")
                    said = messages(corpus_probes() / name, "-o", output)
                    self.assertRegex(said, r"time is made up.*`dtrace -q -n .*timestamp, pid, tid")
                    self.assertEqual([item[:2] for item in shown_in(view(output, False))],
                                     [(1000 * (number + 1), 0) for number in range(count)])

    def test_rate_of_the_image_copy(self) -> None:
        source = corpus_probes() / "bpftrace-real-usdt.txt"
        total = sum(item.duration for item in slices_of(firings_in(source)))
        copied = sum(map(int, re.findall(r"img_copy_end (\d+)", source.read_text())))
        (row,) = json.loads(traceconv("stats", "--json", "--rate", "arg0", source))["rates"]
        self.assertEqual((row["name"], row["count"], row["sum"]), ("img_copy", 6, copied))
        self.assertAlmostEqual(row["per_second"] / (copied * 10**9 / total), 1, places=9)

    def test_messages_give_lines_and_drops(self) -> None:
        lines = (FIXTURES / "probes-bpftrace.txt").read_bytes().splitlines(keepends=True)
        source = self.save("bad.txt", b"".join([*lines[:4], b"garbage\n", *lines[4:]]))
        said = messages(source, "-o", self.scratch("out.json"), status=3)
        self.assertRegex(said, r"damage: a line is broken.*once, at line 5,")
        self.assertRegex(said, r"dropped.*at line 14,.*; 3 records")
        self.assertRegex(said, r"a start probe has no end.*once, at line 2,")

    def test_options(self) -> None:
        source = self.save("own.txt", b"lock 7 1.5\nunlock 7 4\n")
        self.check_slices(source, [Shown(1500, 2500, 7, "lock")], "json", False,
                          "--columns=probe,tid,time:us", "--pair", "lock=unlock")
        self.assertIn("not 'time:h': the unit of time is ns, us, ms or s",
                      messages("check", "--columns", "time:h", source, status=2))
        self.assertIn("not 'lock': there is no =",
                      messages("check", "--pair", "lock", source, status=2))
        self.assertIn("more than 64", messages("check", *["--pair=a=b"] * 65, source, status=2))

    def test_probes_can_be_cut_and_merged(self) -> None:
        source, output = FIXTURES / "probes-perf.txt", self.scratch("out.json")
        traceconv(source, FIXTURES / "demo.ftf", "--align=none", "--name=copy", "-o", output)
        self.assertEqual([item[:2] for item in shown_in(view(output, False))],
                         [item[:2] for item in slices_of(firings_in(source)) if item.name == "copy"])
