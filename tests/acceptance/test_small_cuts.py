"""A cut of a file leaves much out before sorting, and a cut from a pipe does not. They agree."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from harness import IS_EXHAUSTIVE, AcceptanceTest, corpus_files, fixture_files, run, setting

import fxt

SEEDS = range(300 if IS_EXHAUSTIVE else 24)
FILTERS: list[list[str]] = [[], [], ["--tid", "2"], ["--name", "[ab]"], ["--min-duration", "9ns"],
                            ["--exclude-category", "x"]]


def random_record(chance: random.Random, time: int, depths: dict[int, int],
                  variety: int) -> fxt.Block:
    tid = chance.randrange(1, 4)
    thread, name, number = (1, tid), chance.choice("abc"), chance.randrange(4)
    match chance.randrange(variety):
        case 6: return fxt.complete(time, time + chance.choice([0, 1, 3, 40]), (1, 3 + tid % 2), name)
        case 7: return fxt.instant(time, thread, name)
        case 8: return fxt.counter(time, thread, name, number % 2, category=chance.choice("xy"), *(
            fxt.int32(series, time) for series in chance.sample("uv", chance.randrange(3))))
        case 9: return fxt.context_switch(time, number % 2, tid, 3, number)
        case 10: return fxt.wakeup(time, number, tid)
        case 11: return chance.choice([fxt.async_begin, fxt.async_instant, fxt.async_end])(
            time, thread, name, number)
        case 12 | 13: return chance.choice([fxt.flow_begin, fxt.flow_end, *[fxt.flow_step] * 5])(
            time, thread, name, number)
    depths[tid] += (step := chance.choice([-1, 1, -1 if depths[tid] > 4 else 1]))
    depths[tid] = max(depths[tid], 0)
    return fxt.begin(time, thread, name) if step > 0 else fxt.end(time, thread)


def random_trace(seed: int) -> bytes:
    """In order; or with a few records late, or early; or with late begins, as magic-trace has."""
    chance = random.Random(seed)
    time, depths, records = 1000, dict.fromkeys(range(4), 0), []
    variety, disorder = chance.choice([6, 9, 14, 14]), chance.choice([0, 0, 0.0005, 0.01])
    resumed = time
    for number in range(1, 6001):
        time += chance.choice([0, 1, 1, 2])
        if seed % 3 == 0 and number % 2000 == 0:
            records += [*[fxt.end(time, (1, 1))] * (depths[1] + 1),
                        fxt.begin(resumed + chance.choice([0, 0, 0, 1, 2]), (1, 1), "late")]
            depths[1], resumed = 0, time
        is_astray = chance.random() < disorder
        records.append(random_record(chance, time + is_astray * chance.randrange(-999, 50), depths,
                                     variety))
    return fxt.encode([*fxt.preamble(), *(fxt.thread_name((1, tid), f"t{tid}") for tid in depths),
                       *records])


class SmallCutTest(AcceptanceTest):
    def check(self, trace: Path, seed: int) -> None:
        chance = random.Random(seed)
        command: list[str | Path] = [setting("TRACECONV"), "-"]
        extent = json.loads(subprocess.run([command[0], "stats", "--json", trace],
                                           capture_output=True).stdout)
        for output in ("fxt", "jsonl"):
            begin = chance.randrange(extent["duration_ns"] + 1)
            end = begin + 1 + chance.randrange(extent["duration_ns"] // 20 + 1)
            origin, mark = chance.choice([(0, ""), (extent["start_ns"], "@")])
            edges = [f"--begin={mark}{origin + begin}ns", f"--end={mark}{origin + end}ns"]
            options = ["--to", output, *chance.choice([edges, edges, edges[:1], edges[1:]])]
            options += chance.choice(FILTERS)
            piped = subprocess.run([*command, *options], input=trace.read_bytes(),
                                   capture_output=True)
            with trace.open("rb") as file:
                thinned = subprocess.run([*command, *options], stdin=file, capture_output=True)
            self.assertIn(piped.returncode, (0, 3), piped.stderr)
            self.assertEqual(thinned.returncode, piped.returncode, options)
            self.assertEqual(thinned.stderr.splitlines()[:-1], piped.stderr.splitlines()[:-1], options)
            self.assertTrue(thinned.stdout == piped.stdout, options)

    def test_random_traces(self) -> None:
        self.check_each(SEEDS, lambda seed: self.check(self.save("in.fxt", random_trace(seed)), seed))

    def test_fixtures(self) -> None:
        self.check_each(fixture_files(), lambda trace: self.check(trace, 1))

    def test_real_traces(self) -> None:
        self.check_each(itertools.product(corpus_files(), (1, 2)), lambda case: self.check(*case))

    def test_times_count_from_an_end_that_closes_nothing(self) -> None:
        trace = self.save("in.fxt", fxt.encode([*fxt.preamble(), fxt.end(100, (1, 2)),
                                                fxt.complete(110, 150, (1, 2), "a")]))
        row = json.loads(run(setting("TRACECONV"), trace, "--begin=20ns", "--to=jsonl"))
        self.assertEqual((row["start_ns"], row["duration_ns"]), (120, 30))

    def test_only_a_pipe_needs_temporary_space(self) -> None:
        records = fxt.preamble()
        for start in (0, 250_000):
            for time in range(start, start + 250_000, 10):
                records += [fxt.begin(time, (1, 2), "call", fxt.int64("n", time << 40)),
                            fxt.end(time + 5, (1, 2))]
            records += [fxt.end(start + 249_999, (1, 2)), fxt.begin(start, (1, 2), "late")]
        trace = self.save("in.fxt", fxt.encode(records))
        command: list[str | Path] = ["env", f"TMPDIR={self.scratch('missing')}", setting("TRACECONV"), "--memory=512K",
                   "--begin=200us", "--for=1us", "--to=jsonl"]
        self.assertEqual(len(run(*command, trace).splitlines()), 101)
        run(*command, "-", stdin=trace.read_bytes(), status=1)
