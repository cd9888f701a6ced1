"""What programs that use the installed library leave in a trace, however they end."""

import functools
import json
import signal
from collections import Counter
from pathlib import Path

import perfetto_viewer
import pftrace_viewer
from fxt_meaning import meaning_of
from harness import read_plain, run, setting
from installation import (C_COMPILER, CXX_COMPILER, EXAMPLES, LINKAGES, PackagingTest,
                          build_program, new_folder, pkg_config, prefix, program)
from timeline import OPEN, Timeline

PROGRAMS = Path(__file__).parent / "programs"
RELEASED_INCLUDE = Path(__file__).parent / "released" / "include"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror")


def findings(trace: Path) -> list[str]:
    [report] = json.loads(run(program(), "check", "--strict", "--json", trace))["files"]
    return [finding["kind"] for finding in report["findings"]]


@functools.cache
def mapped_trace(*arguments: str) -> Path:
    trace = new_folder() / "mapped.fxt"
    run(build_program(PROGRAMS / "two_threads.c", "static", "-DMAPPED"), trace, *arguments)
    return trace


@functools.cache
def crash_trace() -> Path:
    trace = new_folder() / "crash.fxt"
    run("sh", "-c", 'ulimit -c 0 && exec "$@"', "sh", build_program(EXAMPLES / "crash.c", "shared"),
        trace, status=-signal.SIGSEGV)
    return trace


class Endings(PackagingTest):
    def assert_shows_two_threads(self, shown: Timeline) -> None:
        self.assertEqual({(shown.thread_names[thread], len(steps))
                          for thread, steps in shown.slices_by_thread().items()},
                         {("two_threads", 3000)})
        self.assertEqual(Counter((item.name, item.duration != OPEN) for item in shown.slices),
                         {("step", True): 6000})

    def assert_shows_the_crash(self, shown: Timeline) -> None:
        self.assertEqual(len(shown.slices), 3002)
        self.assertCountEqual([(item.name, item.args.get("message"))
                               for item in shown.slices if item.duration == OPEN],
                              [("read_table", None), ("parse_row", "row 3000")])

    def test_returning_from_main_keeps_every_thread(self) -> None:
        current = prefix() / "include"
        for linkage, include, name in (("static", current, "t.fxt"),
                                       ("shared", current, "t.fxt.gz"),
                                       ("shared", RELEASED_INCLUDE, "t.fxt")):
            with self.subTest(name, linkage=linkage, include=include):
                trace = new_folder() / name
                run(build_program(PROGRAMS / "two_threads.c", linkage, f"-I{include}"), trace)
                self.assertEqual(findings(trace), [])
                self.assert_shows_two_threads(meaning_of(read_plain(trace)))

    def test_a_mapped_file_needs_no_message_after_a_close_or_an_exit(self) -> None:
        for trace in (mapped_trace("close"), mapped_trace()):
            self.assertEqual(findings(trace), [])
            self.assert_shows_two_threads(meaning_of(trace.read_bytes()))

    def test_a_crash_leaves_its_calls_open(self) -> None:
        self.assertEqual(findings(crash_trace()), ["not_closed"])
        self.assert_shows_the_crash(meaning_of(crash_trace().read_bytes()))
        self.assert_shows_the_crash(
            pftrace_viewer.view(run(program(), crash_trace(), "--to", "perfetto")))

    def test_perfetto_opens_mapped_files_as_they_are(self) -> None:
        setting("TRACE_PROCESSOR")
        for trace, assert_shows in ((mapped_trace("close"), self.assert_shows_two_threads),
                                    (mapped_trace(), self.assert_shows_two_threads),
                                    (crash_trace(), self.assert_shows_the_crash)):
            shown = perfetto_viewer.view(trace)
            self.assertEqual(shown.errors, {})
            assert_shows(shown)


class Names(PackagingTest):
    def test_cxx_scopes_take_their_functions_names_even_in_static_destructors(self) -> None:
        for linkage in LINKAGES:
            with self.subTest(linkage):
                trace = new_folder() / "t.fxt"
                run(build_program(PROGRAMS / "functions.cpp", linkage, "-std=c++11", *WARNINGS),
                    trace)
                shown = meaning_of(trace.read_bytes())
                self.assertCountEqual([item.name for item in shown.slices if item.duration != OPEN],
                                      ["main", "decode", "~Cache"])

    def test_text_that_can_move_or_change_is_refused(self) -> None:
        flags = [*WARNINGS, *pkg_config(prefix(), "--cflags"), "-O2", "-fsyntax-only", "-"]
        for compiler in ([*C_COMPILER, "-xc"], [*CXX_COMPILER, "-xc++"]):
            for declaration, status in (('static const char name[] = "a"', 0),
                                        ('static char name[] = "a"', 1),
                                        ('const char name[] = "a"', 1),
                                        ('const char *name = "a"', 1)):
                with self.subTest(declaration, compiler=compiler):
                    source = ("#include <traceconv/macros.h>\nvoid f(traceconv_category *c) "
                              f"{{ {declaration}; TRACECONV_TRACE_SCOPE(c, name); }}\n")
                    run(*compiler, *flags, stdin=source.encode(), status=status)
