"""Installs the build in TRACECONV_PACKAGE_BUILD to a scratch prefix, and tries what is built."""

import atexit
import functools
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
import urllib.request
from collections import Counter
from pathlib import Path

import json_viewer
from fxt_meaning import meaning_of
from fxt_reader import Kind, read_records
from harness import FIXTURES, run, setting

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs" / "examples"
TRACE = FIXTURES / "demo.ftf"
LINKAGES = ("shared", "static")
C_COMPILER = shlex.split(os.environ.get("CC", "cc"))
CXX_COMPILER = shlex.split(os.environ.get("CXX", "c++"))


def text_of(*command: str | Path) -> str:
    return run(*command).decode()


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise unittest.SkipTest(f"{program} is not installed")


def new_folder() -> Path:
    """A folder outside the checkout, which lasts until the tests end."""
    folder = tempfile.mkdtemp(prefix="traceconv-packaging-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def only(folder: Path, pattern: str) -> Path:
    found = list(folder.rglob(pattern))
    if len(found) != 1:
        raise AssertionError(f"{len(found)} files match {pattern} in {folder}")
    return found[0]


@functools.cache
def prefix() -> Path:
    """It is moved after installing, so that every test also shows that no path was built in."""
    folder = new_folder()
    run("cmake", "--install", setting("TRACECONV_PACKAGE_BUILD"), "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def program() -> Path:
    return prefix() / "bin" / "traceconv"


def version() -> str:
    return text_of(program(), "--version").split()[1]


def pkg_config(root: Path, *options: str) -> list[str]:
    return shlex.split(text_of("env", f"PKG_CONFIG_LIBDIR={only(root, 'traceconv.pc').parent}",
                               "PKG_CONFIG_PATH=", "pkg-config", *options, "traceconv"))


@functools.cache
def prefix_without_shared_library() -> Path:
    """Given both libraries, the linker takes the shared one, whatever pkg-config was asked."""
    copy = new_folder() / "prefix"
    shutil.copytree(prefix(), copy, ignore=shutil.ignore_patterns("libtraceconv.so*"))
    return copy


def build_program(source: Path, linkage: str, *options: str) -> Path:
    if linkage == "static":
        flags = pkg_config(prefix_without_shared_library(), "--static", "--cflags", "--libs")
    else:
        flags = pkg_config(prefix(), "--cflags", "--libs")
        # The loader does not search a scratch prefix.
        flags.append(f"-Wl,-rpath,{pkg_config(prefix(), '--variable=libdir')[0]}")
    binary = new_folder() / source.stem
    compiler = C_COMPILER if source.suffix == ".c" else CXX_COMPILER
    run(*compiler, "-O2", *options, source, *flags, "-o", binary)
    return binary


def build_with_cmake(source: Path, *options: str) -> Path:
    folder = new_folder()
    run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count() or 1))
    return folder


def links_shared_library(binary: Path) -> bool:
    return "[libtraceconv.so" in text_of("readelf", "--dynamic", binary)


class PackagingTest(unittest.TestCase):
    def assert_converts(self, converter: Path) -> None:
        output = new_folder() / "out.json"
        run(converter, TRACE, "-o", output)
        held, shown = meaning_of(TRACE.read_bytes()), json_viewer.view(output.read_bytes())
        self.assertTrue(held.slices)
        self.assertCountEqual([(item.name, item.duration) for item in shown.slices],
                              [(item.name, item.duration) for item in held.slices])

    def assert_opens_and_tabulates(self, converter: Path) -> None:
        with subprocess.Popen([converter, "open", TRACE, "--no-browser", "--quiet", "--timeout=2m"],
                              stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(server.stdout.readline().strip() + "trace.pftrace") as reply:
                self.assertEqual(reply.read(), run(converter, TRACE, "--to", "perfetto"))
        self.assertEqual(server.returncode, 0)
        table = run(converter, TRACE, "--to", "parquet")
        self.assertEqual((table[:4], table[-4:]), (b"PAR1", b"PAR1"))
        self.assertIn(b"parent_id", table)

    def assert_counts_slices(self, read_trace: Path) -> None:
        """For a build of the example of that name."""
        held = Counter(record.name for record in read_records(TRACE.read_bytes())
                       if record.kind in (Kind.BEGIN, Kind.COMPLETE))
        self.assertTrue(held)
        # The compressed copy needs the library's own dependencies.
        for trace in (TRACE, TRACE.with_suffix(".ftf.zst")):
            rows = [line.split(maxsplit=1) for line in text_of(read_trace, trace).splitlines()]
            self.assertEqual({name: int(count) for count, name in rows}, held)
