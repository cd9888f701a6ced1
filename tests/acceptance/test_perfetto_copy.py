"""Perfetto to Perfetto is a copy: whole, cut and split, as Perfetto's own SQL sees it."""

import json
import subprocess
from pathlib import Path

from harness import (FIXTURES, IS_EXHAUSTIVE, AcceptanceTest, largest_first, read_plain, setting,
                     traceconv)
from perfetto_tables import Shown, cut_faults, row_counts, show
from random_packets import START, STEP, STEPS, random_trace

SEEDS = range(12 if IS_EXHAUSTIVE else 2)
LARGE_ENOUGH = 100_000  # bytes at which names and configuration are a small part of a trace


def real_files() -> list[Path]:
    corpus = setting("TRACECONV_CORPUS")
    return largest_first([*corpus.glob("perfetto/*.pftrace*"), *corpus.glob("android/*.pftrace*")])


def earliest(source: Path) -> int:
    return int(json.loads(traceconv("stats", "--json", source))["start_ns"])


class PerfettoCopyTest(AcceptanceTest):
    def cut(self, source: Path, begin: int, end: int) -> Path:
        return self.convert(source, "pftrace", "--begin", f"@{begin}ns", "--end", f"@{end}ns")

    def split(self, source: Path, *options: str) -> list[Path]:
        output = self.scratch("part.pftrace")
        traceconv("split", source, "-o", output, *options)
        return sorted(output.parent.iterdir())

    def assert_pieces(self, whole: Shown, pieces: list[Path], edges: list[int]) -> None:
        self.assertEqual(len(pieces), len(edges) - 1)
        self.assert_no_faults([f"{piece.name}: {fault}"
                               for piece, begin, end in zip(pieces, edges, edges[1:])
                               for fault in cut_faults(whole, show(piece), begin, end)])

    def test_a_copy_has_the_same_bytes(self) -> None:
        for source in [*FIXTURES.glob("incremental*.pftrace"), *real_files()]:
            self.assertEqual(self.convert(source, "pftrace").read_bytes(), read_plain(source), source)

    def test_a_copy_has_the_same_rows_in_every_table(self) -> None:
        def check(source: Path) -> None:
            counts = row_counts(self.save("in.pftrace", read_plain(source)))  # v58 lists gzip too
            self.assertTrue(counts)
            self.assertEqual(row_counts(self.convert(source, "pftrace")), counts)

        setting("TRACE_PROCESSOR")
        files = real_files()
        self.check_each(files if IS_EXHAUSTIVE else files[:1], check)

    def test_the_middle_third_of_real_traces(self) -> None:
        def check(source: Path) -> None:
            whole = show(source)
            times = whole.times
            if not times:
                self.assertEqual(show(self.cut(source, 1, 2)).errors, whole.errors)
                return
            # Of the events, since some traces have one far from the rest.
            begin, end = times[len(times) // 3], times[-len(times) // 3]
            cut = self.cut(source, begin, end)
            self.assertTrue(whole.inside(begin, end))
            self.assert_no_faults(cut_faults(whole, show(cut), begin, end))
            size = len(read_plain(source))
            if size > LARGE_ENOUGH:
                self.assertLess(cut.stat().st_size / size, 0.45)

        setting("TRACE_PROCESSOR")
        self.check_each(real_files(), check)

    def test_a_cut_of_a_file_and_of_a_pipe_agree(self) -> None:
        def check(source: Path) -> None:
            extent = json.loads(traceconv("stats", "--json", source))
            for share in (0.3, 0.9):
                options = ["--to=perfetto", f"--begin={int(extent['duration_ns'] * share)}ns",
                           f"--for={extent['duration_ns'] // 50 + 1}ns"]
                piped = traceconv("-", *options, stdin=source.read_bytes())
                self.assertTrue(traceconv(source, *options) == piped, options)

        randoms = [self.save(f"{seed}.pftrace", random_trace(seed)) for seed in range(8)]
        self.check_each([*real_files(), *randoms], check)

    def test_a_cut_counts_the_events_that_checking_does(self) -> None:
        def check(source: Path) -> None:
            events = json.loads(traceconv("check", "--json", source))["files"][0]["events"]
            said = subprocess.run([setting("TRACECONV"), source, "--to=perfetto", "--for=1ns"],
                                  capture_output=True, check=True).stderr
            self.assertIn(f": {events} events read".encode(), said)

        self.check_each([FIXTURES / "track-events.pftrace", self.save("in.pftrace", random_trace(1))],
                        check)

    def test_the_pieces_of_real_traces(self) -> None:
        def check(source: Path) -> None:
            whole = show(source)
            # An event far from the rest would leave a stretch so empty that it gets no piece.
            times = whole.times
            begin, last = times[len(times) // 10], times[-len(times) // 10]
            every = (last - begin) // 3
            pieces = self.split(source, "--begin", f"@{begin}ns", "--for", f"{3 * every}ns",
                                "--every", f"{every}ns")
            self.assert_pieces(whole, pieces, [begin + every * n for n in range(4)])

        setting("TRACE_PROCESSOR")
        files = [path for path in real_files() if len(read_plain(path)) > LARGE_ENOUGH]
        self.check_each(files if IS_EXHAUSTIVE else files[:1], check)

    def test_the_pieces_of_random_traces(self) -> None:
        def check(seed: int) -> None:
            source = self.save("in.pftrace", random_trace(seed))
            whole = show(source)
            self.assertLessEqual({"slice", "arguments", "thread time", "counter", "thread state"},
                                 whole.rows.keys())
            every = STEP * STEPS // 4
            pieces = self.split(source, "--begin", f"@{START}ns", "--every", f"{every}ns")
            self.assert_pieces(whole, pieces, [START + every * n for n in range(5)])

        setting("TRACE_PROCESSOR")
        self.check_each(SEEDS, check)

    def test_a_wrong_cut_is_noticed(self) -> None:
        setting("TRACE_PROCESSOR")
        source = self.save("in.pftrace", random_trace(0))
        begin, end = START + 100 * STEP, START + 200 * STEP
        faults = cut_faults(show(source), show(self.cut(source, begin + 1, end)), begin, end)
        self.assertTrue(any(fault.startswith("lacks") for fault in faults), faults)

    def test_times_count_from_the_same_event_as_in_other_formats(self) -> None:
        for source in [self.save("in.pftrace", random_trace(0)), FIXTURES / "incremental.pftrace"]:
            origin = earliest(source)
            piped = traceconv("-", "--to", "perfetto", "--begin", "2us", "--end", "90us",
                              stdin=source.read_bytes())
            self.assertEqual(piped, self.cut(source, origin + 2000, origin + 90000).read_bytes())
