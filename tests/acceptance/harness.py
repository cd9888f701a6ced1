"""Finds the program, the corpus and Perfetto through the environment, and runs them."""

import functools
import gc
import gzip
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
sys.path.append(str(FIXTURES))  # for the record builder

QUICK_START = json.dumps(str(Path(__file__).resolve().with_name("quick_start.js")),
                         ensure_ascii=False)
ENVIRONMENT_FOR_NODE = {"NODE_OPTIONS": f"{os.environ.get('NODE_OPTIONS', '')} -r {QUICK_START}"}

STATUS_DAMAGED = 3
DAMAGED_CORPUS_FILES = {
    "ftfrs/driver-long-string-arg.ftf", "ftr/driver-counters.fxt", "ocaml-trace/driver-args.fxt",
    "viewer-cases/p12-raw-deflate.pftrace", "viewer-cases/p24-truncated.pftrace",
}
WORKERS = min(os.cpu_count() or 1, 8)
HANG_SECONDS = 600
LARGE_FILE_SIZE = 10**6
IS_EXHAUSTIVE = bool(os.environ.get("TRACECONV_EXHAUSTIVE"))

Case = TypeVar("Case")
Choice = TypeVar("Choice")

# Closures cannot be sent to a worker process, so the workers inherit them here.
_jobs: list[Callable[[], object]] = []


def setting(variable: str) -> Path:
    """The path that a variable names. Without it, the calling test is skipped."""
    if not os.environ.get(variable):
        raise unittest.SkipTest(f"{variable} is not set")
    return Path(os.environ[variable])


def corpus_file(name: str) -> Path:
    return setting("TRACECONV_CORPUS") / "fxt" / name


def corpus_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def fxt_files(paths: Iterable[Path]) -> list[Path]:
    found = largest_first(path for path in paths if {".fxt", ".ftf"} & set(path.suffixes))
    if not found:
        raise FileNotFoundError("no FXT file where some were expected")
    return found


def corpus_files() -> list[Path]:
    return fxt_files(corpus_file("").glob("*/*"))


def fixture_files() -> list[Path]:
    return fxt_files(path for path in FIXTURES.iterdir() if path.suffix != ".zst")


def is_damaged(path: Path) -> bool:
    return path.name.startswith("damaged-") or corpus_name(path) in DAMAGED_CORPUS_FILES


def expected_status(path: Path) -> int:
    return STATUS_DAMAGED if is_damaged(path) else 0


def read_plain(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def is_sampled(path: Path) -> bool:
    return not IS_EXHAUSTIVE and len(read_plain(path)) >= LARGE_FILE_SIZE


def sample_for(path: Path, choices: Sequence[Choice]) -> Sequence[Choice]:
    """All the choices, but only the first for a large file unless the run is exhaustive."""
    return choices[:1] if is_sampled(path) else choices


def largest_first(paths: Iterable[Path]) -> list[Path]:
    """So that no worker is left alone with a large file at the end."""
    return sorted(paths, key=lambda path: (-path.stat().st_size, path))


def _run_job(number: int) -> None:
    gc.disable()  # it would walk each large trace again and again while that is being read
    try:
        _jobs[number]()
    finally:
        gc.enable()


def run(*command: str | Path, stdin: bytes = b"", status: int = 0) -> bytes:
    """Returns the command's standard output, and fails the test on any other exit status."""
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=HANG_SECONDS,
                            env=os.environ | ENVIRONMENT_FOR_NODE)
    if result.returncode != status:
        said = (result.stdout[-1000:] + result.stderr[-1000:]).decode(errors="replace")
        raise AssertionError(f"status {result.returncode}, not {status}, from "
                             f"{' '.join(map(str, command))}\n{said}")
    return result.stdout


def traceconv(*arguments: str | Path, stdin: bytes = b"", status: int = 0) -> bytes:
    return run(setting("TRACECONV"), *arguments, stdin=stdin, status=status)


class AcceptanceTest(unittest.TestCase):
    def setUp(self) -> None:
        setting("TRACECONV")
        folder = tempfile.TemporaryDirectory(prefix="traceconv-acceptance-")
        self.addCleanup(folder.cleanup)
        self._folder = folder.name

    def scratch(self, name: str) -> Path:
        """A path of its own, so that parallel cases cannot collide."""
        return Path(tempfile.mkdtemp(dir=self._folder)) / name

    def save(self, name: str, data: bytes) -> Path:
        path = self.scratch(name)
        path.write_bytes(data)
        return path

    def convert(self, source: Path, extension: str, *options: str) -> Path:
        output = self.scratch(f"out.{extension}")
        traceconv(source, "-o", output, *options, status=expected_status(source))
        return output

    def check_each(self, cases: Iterable[Case], check: Callable[[Case], object]) -> None:
        """Runs the cases side by side, and reports each as a subtest."""
        listed = list(cases)
        self.assertTrue(listed, "there is no case to check")
        _jobs[:] = [functools.partial(check, case) for case in listed]
        with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork")) as pool:
            outcomes = [pool.submit(_run_job, number) for number in range(len(listed))]
            for case, outcome in zip(listed, outcomes):
                with self.subTest(str(case)):
                    outcome.result()

    def assert_no_faults(self, faults: Sequence[str]) -> None:
        if faults:
            self.fail("\n".join(["", *faults]))
