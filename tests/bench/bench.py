"""Times traceconv's jobs as multiples of `md5sum` on the same input, and shows their peak memory.

"serial" is the share of a job's work that no number of cores can shorten: see serial/share.c.

PERFETTO_TRACECONV may name Perfetto's own converter, and PERF_COLLAPSER a program that folds the
text of `perf script`, such as inferno-collapse-perf. They are then timed too.
"""

import argparse
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import json_workloads
import profile_workloads
import resources
import workloads

Command = Sequence[str | pathlib.Path]
ROW = "{:<8} {:<18} {:>7} {:>8} {:>10} {:>8} {:>10} {:>7}  {}"
GROWTH = 10
USER_TIME_RESOLUTION = 0.01
SMALL_FILE = pathlib.Path(__file__).resolve().parents[2] / "fixtures" / "thumbnails.fxt"


class Result(NamedTuple):
    seconds: float
    user_seconds: float
    peak_mb: float
    output_mb: float
    serial_share: float | None = None


class Row(NamedTuple):
    job: str
    result: Result
    remark: str = ""
    md5_seconds: float = 0  # of the job's input; the workload's is filled in later


Jobs = Callable[[pathlib.Path], Iterator[Row]]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: pathlib.Path) -> None:
        self.options = options
        self.scratch = scratch
        self.program: Command = [options.program, "-q", *options.pass_on]
        self.is_first_round = True

    def run_once(self, command: Command, output: pathlib.Path | None = None) -> Result:
        # GNU time is a small parent; a child of Python would report Python's memory as its own.
        report = self.scratch / "usage"
        start = time.perf_counter()
        run = subprocess.run(["time", "-q", "-f", "%U %M", "-o", report, *command], check=False,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if run.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
        size = output.stat().st_size if output else 0
        if output:
            output.unlink()
        user_seconds, peak_kib = map(float, report.read_text().split())
        return Result(seconds, user_seconds, peak_kib * 1024 / 1e6, size / 1e6)

    def measure(self, command: Command, output: pathlib.Path | None = None) -> Result:
        # A virtual machine is slow to write pages that have lain free, and a first run warms them.
        result = min(self.run_once(command, output) for _ in range(2 if output else 1))
        if not (self.is_first_round and self.options.serial_share and command[0] == self.program[0]):
            return result
        timed = subprocess.run([self.options.serial_share, "-q", "-j1", *command[len(self.program):]],
                               check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if output:
            output.unlink()
        return result._replace(serial_share=float(timed.stderr.split()[-1]))

    def convert(self, trace: pathlib.Path, extension: str, *options: str) -> Result:
        output = self.scratch / f"out.{extension}"
        return self.measure([*self.program, trace, "-o", output, *options], output)

    def discard(self, trace: pathlib.Path, form: str, *options: str) -> Result:
        """Without the kernel's writing, which varies threefold on a shared host."""
        return self.measure([*self.program, trace, "--to", form, *options])

    def bare_write(self, megabytes: float) -> Result:
        """What the kernel alone takes to store that much."""
        output = self.scratch / "zeros"
        return self.measure(["dd", "if=/dev/zero", f"of={output}", "bs=256k", "iflag=count_bytes",
                             f"count={int(megabytes * 1e6)}"], output)

    def count_events(self, trace: pathlib.Path) -> int:
        report = subprocess.check_output([self.options.program, "check", "--json", trace])
        return int(json.loads(report)["files"][0]["events"])

    def small_cuts(self, trace: pathlib.Path) -> Iterator[Row]:
        """A millisecond from the middle, of the trace and of its protobuf."""
        report = subprocess.check_output([*self.program, "stats", "--json", trace])
        cut = [f"--begin={json.loads(report)['duration_ns'] // 2}ns", "--for=1ms"]
        yield self.small_cut("small cut", trace, cut)
        protobuf = self.scratch / "in.pftrace"
        subprocess.run([*self.program, trace, "-o", protobuf], check=True)
        md5_seconds = self.measure(["md5sum", protobuf]).seconds
        yield self.small_cut("cut of protobuf", protobuf, cut)._replace(md5_seconds=md5_seconds)
        yield Row("check of protobuf", self.measure([*self.program, "check", protobuf]),
                  f"of {protobuf.stat().st_size / 1e6:.0f} MB", md5_seconds)
        protobuf.unlink()

    def small_cut(self, job: str, trace: pathlib.Path, cut: Sequence[str]) -> Row:
        remark = ""
        if self.is_first_round:
            _, space = resources.measure([*self.program, trace, "--to=perfetto", *cut],
                                         self.scratch / "out")
            remark = f"temporary space: {space * 1e6 / trace.stat().st_size:.0%} of the input"
        return Row(job, self.discard(trace, "perfetto", *cut), remark)

    def compressed_input(self, trace: pathlib.Path) -> Iterator[Row]:
        for tool, extension in (("gzip", "gz"), ("zstd", "zst")):
            packed = self.scratch / f"in.fxt.{extension}"
            with packed.open("wb") as out:
                subprocess.run([tool, "-3", "-c", trace], stdout=out, check=True)
            yield Row(f"{tool} -d", self.measure([tool, "-dc", packed]),
                      f"of {packed.stat().st_size / 1e6:.1f} MB")
            yield Row(f".{extension} to JSON", self.discard(packed, "json"))
            packed.unlink()

    def main_jobs(self, trace: pathlib.Path) -> Iterator[Row]:
        for name in ("JSON", "Perfetto"):
            yield Row(f"to {name}", self.discard(trace, name))
        yield from self.small_cuts(trace)
        yield Row("stats", self.measure([*self.program, "stats", trace]))

    def jobs(self, trace: pathlib.Path) -> Iterator[Row]:
        yield from self.main_jobs(trace)
        yield Row("check", self.measure([*self.program, "check", trace]))
        for name in ("FXT", "Parquet"):
            yield Row(f"to {name}", self.discard(trace, name))
        plain = self.convert(trace, "json")
        yield Row("to a JSON file", plain)
        yield Row("as many zeros", self.bare_write(plain.output_mb))
        for command, inputs in (("slowest", [trace]), ("diff", [trace, trace])):
            yield Row(command, self.measure([*self.program, command, *inputs]))
        yield Row("to .folded", self.convert(trace, "folded"))
        if self.options.compressed:
            yield from self.compressed_input(trace)
            for extension in ("json.gz", "json.zst", "pftrace.zst", "fxt.zst"):
                yield Row(f"to .{extension}", self.convert(trace, extension))
        if peer := os.environ.get("PERFETTO_TRACECONV"):
            output = self.scratch / "peer.json"
            yield Row("Perfetto's to JSON", self.run_once([peer, "json", trace, output], output))

    def json_jobs(self, trace: pathlib.Path) -> Iterator[Row]:
        yield Row("check", self.measure([*self.program, "check", trace]))
        for name in ("JSON", "Perfetto", "FXT"):
            yield Row(f"to {name}", self.discard(trace, name))

    def profile_jobs(self, profile: pathlib.Path) -> Iterator[Row]:
        for extension in ("folded", "pprof"):
            yield Row(f"to .{extension}", self.convert(profile, extension))
        if peer := os.environ.get("PERF_COLLAPSER"):
            yield Row("a peer's to folded", self.measure([peer, profile]), pathlib.Path(peer).name)

    def best_of_rounds(self, trace: pathlib.Path, jobs: Jobs) -> list[Row]:
        """Each job's runs lie far apart, so that one slow spell of the machine cannot spoil all."""
        rounds = []
        for number in range(self.options.runs):
            self.is_first_round = number == 0
            md5_seconds = self.run_once(["md5sum", trace]).seconds
            rounds.append([row._replace(md5_seconds=row.md5_seconds or md5_seconds)
                           for row in jobs(trace)])
        return [best_of(runs) for runs in zip(*rounds)]

    def report(self, trace: pathlib.Path, smaller: Sequence[Row] = ()) -> list[Row]:
        """With the rows of a tenth of the trace, it repeats the main jobs and compares."""
        events = self.count_events(trace)
        jobs = {".fxt": self.jobs, ".json": self.json_jobs, ".perf": self.profile_jobs}
        rows = self.best_of_rounds(trace, self.main_jobs if smaller else jobs[trace.suffix])
        print(f"\n{trace.name}: {trace.stat().st_size / 1e6:.0f} MB, {events} events, "
              f"md5sum {rows[0].md5_seconds:.3f} s")
        for row in rows:
            result = row.result
            remarks = [growth(earlier.result, result) for earlier in smaller if earlier.job == row.job]
            print(ROW.format(trace.stem, row.job,
                             f"{result.seconds / row.md5_seconds:.2f}x",
                             f"{result.seconds:.3f}", f"{events / result.seconds / 1e6:.1f}",
                             f"{result.peak_mb:.0f}", f"{result.output_mb:.1f}",
                             "" if result.serial_share is None else f"{result.serial_share:.0%}",
                             "; ".join(filter(None, [*remarks, row.remark]))).rstrip(), flush=True)
        return rows

    def report_tenfold(self, trace: pathlib.Path, rows: Sequence[Row]) -> None:
        workloads.write(workloads.TIMED[trace.stem](), trace, GROWTH * self.options.size * 10**6)
        self.report(trace, rows)

    def report_small_file(self) -> None:
        """Many in a row, as a build would run them."""
        count = 200
        loop = ["sh", "-c", f'for i in $(seq {count}); do "$@" || exit; done', "sh"]
        commands: list[Command] = [[*self.program, SMALL_FILE, "--to=perfetto"], ["md5sum", SMALL_FILE]]
        own, floor = (self.run_once([*loop, *command]).seconds / count * 1000 for command in commands)
        print(f"\n{SMALL_FILE.name}: {SMALL_FILE.stat().st_size / 1e3:.0f} kB, to Perfetto in "
              f"{own:.1f} ms, md5sum {floor:.1f} ms")


def best_of(runs: Sequence[Row]) -> Row:
    """Only the first has the remark and the serial share."""
    result = runs[0].result._replace(seconds=min(run.result.seconds for run in runs),
                                     user_seconds=min(run.result.user_seconds for run in runs),
                                     peak_mb=max(run.result.peak_mb for run in runs))
    return runs[0]._replace(result=result, md5_seconds=min(run.md5_seconds for run in runs))


def growth(small: Result, large: Result) -> str:
    """User time leaves out what the kernel takes to find fresh pages for temporary files."""
    user_seconds = max(small.user_seconds, USER_TIME_RESOLUTION)
    return (f"to a tenth: {large.seconds / GROWTH / small.seconds:.2f}x a byte, "
            f"{large.user_seconds / GROWTH / user_seconds:.2f}x in user time, "
            f"{large.peak_mb / small.peak_mb:.2f}x the memory")


def traces(options: argparse.Namespace, scratch: pathlib.Path) -> Iterator[pathlib.Path]:
    if options.folder:
        found = sorted([*options.folder.glob("*.fxt"), *options.folder.glob("*.json")])
        if not found:
            sys.exit(f"{options.folder} has no .fxt or .json files")
        yield from (path for path in found if not options.only or path.stem in options.only)
        return
    for name, make in (workloads.TIMED | workloads.FOR_MEMORY).items():
        if not options.only or name in options.only:
            path = scratch / f"{name}.fxt"
            workloads.write(make(), path, options.size * 10**6)
            yield path
            path.unlink()
    texts = {f"{name}.json": write for name, write in json_workloads.ALL.items()}
    for name, write in (texts | {"samples.perf": profile_workloads.perf_script}).items():
        path = scratch / name
        if not options.only or path.stem in options.only:
            write(path, options.size * 10**6)
            yield path
            path.unlink()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("folder", nargs="?", type=pathlib.Path,
                        help="time its .fxt and .json files instead of making workloads")
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--serial-share", help=argparse.SUPPRESS)
    parser.add_argument("--size", type=int, default=256, metavar="MB", help="of each workload")
    parser.add_argument("--runs", type=int, default=4, help="of each job; the fastest counts")
    parser.add_argument("--only", action="append", metavar="NAME",
                        help="just this workload; `small` for a small file; `resources` for live "
                             "state and temporary space")
    parser.add_argument("--tenfold", action="store_true",
                        help="repeat the main jobs on FXT workloads of ten times the size")
    parser.add_argument("--compressed", action="store_true", help="also gzip and zstd, in and out")
    parser.add_argument("-j", dest="pass_on", type=lambda count: [f"-j{count}"], default=[],
                        metavar="N", help="traceconv's thread count")
    options = parser.parse_args()
    if options.tenfold and options.folder:
        parser.error("--tenfold makes its own workloads, and takes no folder")
    return options


def main() -> None:
    options = parse_options()
    if not shutil.which("time"):
        sys.exit("the benchmark needs GNU time")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as name:
        bench = Bench(options, pathlib.Path(name))
        if resources.NAMES.intersection(options.only or ()):
            resources.report(bench.program, bench.scratch, options.only)
            if resources.NAMES.issuperset(options.only):
                return
        print(ROW.format("workload", "job", "md5sum", "seconds", "Mevents/s", "peak MB",
                         "output MB", "serial", "").rstrip())
        for trace in traces(options, bench.scratch):
            rows = bench.report(trace)
            if options.tenfold and trace.suffix == ".fxt" and trace.stem in workloads.TIMED:
                bench.report_tenfold(trace, rows)
        if "small" in (options.only or ()) or not (options.only or options.folder):
            bench.report_small_file()


if __name__ == "__main__":
    main()
