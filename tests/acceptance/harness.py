"""Finds the program, the corpus and Perfetto through the environment, and runs them."""

import gzip
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
sys.path.append(str(FIXTURES))  # for the record builder

STATUS_DAMAGED = 3
DAMAGED_CORPUS_FILES = {
    "ftfrs/driver-long-string-arg.ftf", "ftr/driver-counters.fxt", "ocaml-trace/driver-args.fxt",
}
WORKERS = 2
HANG_SECONDS = 600

Case = TypeVar("Case")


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
    found = sorted(path for path in paths if {".fxt", ".ftf"} & set(path.suffixes))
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


def run(*command: str | Path, stdin: bytes = b"", status: int = 0) -> bytes:
    """Returns the command's standard output, and fails the test on any other exit status."""
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=HANG_SECONDS)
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

    def check_each(self, cases: Iterable[Case], check: Callable[[Case], None]) -> None:
        """Runs the cases side by side, and reports each as a subtest."""
        with ThreadPoolExecutor(WORKERS) as pool:
            outcomes = [(case, pool.submit(check, case)) for case in cases]
            self.assertTrue(outcomes, "there is no case to check")
            for case, outcome in outcomes:
                with self.subTest(str(case)):
                    outcome.result()

    def assert_no_faults(self, faults: Sequence[str]) -> None:
        if faults:
            self.fail("\n".join(["", *faults]))
