"""Builds docs/examples against the installed copy with pkg-config alone, and runs them."""

import functools
from collections.abc import Callable
from pathlib import Path

import perfetto_viewer
from fxt_meaning import meaning_of
from harness import FIXTURES, run, setting
from installation import (EXAMPLES, LINKAGES, PackagingTest, build_program, links_shared_library,
                          new_folder, program)
from timeline import OPEN, Timeline


@functools.cache
def example(name: str, linkage: str) -> Path:
    return build_program(EXAMPLES / f"{name}.c", linkage)


@functools.cache
def trace_of(name: str, linkage: str) -> Path:
    trace = new_folder() / f"{name}.fxt"
    run(example(name, linkage), trace)
    return trace


class Examples(PackagingTest):
    def test_each_builds_with_either_library(self) -> None:
        names = [path.stem for path in EXAMPLES.glob("*.c")]
        self.assertGreaterEqual(len(names), 3)
        for name in names:
            for linkage in LINKAGES:
                with self.subTest(name, linkage=linkage):
                    self.assertEqual(links_shared_library(example(name, linkage)),
                                     linkage == "shared")

    def test_read_trace(self) -> None:
        for linkage in LINKAGES:
            with self.subTest(linkage):
                self.assert_counts_slices(example("read_trace", linkage))

    def test_hot_spots(self) -> None:
        for linkage in LINKAGES:
            with self.subTest(linkage):
                lines = run(example("hot_spots", linkage), FIXTURES / "thumbnails.fxt").splitlines()
                self.assertEqual(len(lines), 6)
                self.assertEqual(lines[0], b"    74100000 ns        6 calls  lanczos_horizontal")
                self.assertEqual(lines[-1], b"longest: 115280000 ns, from 5005900000")

    def test_signposts(self) -> None:
        self.check_trace("signposts", self.assert_shows_signposts)

    def test_signposts_in_perfetto(self) -> None:
        self.check_in_perfetto("signposts", self.assert_shows_signposts)

    def test_image_copy(self) -> None:
        self.check_trace("image_copy", self.assert_shows_image_copy)

    def test_image_copy_in_perfetto(self) -> None:
        self.check_in_perfetto("image_copy", self.assert_shows_image_copy)

    def check_trace(self, name: str, assert_shows: Callable[[Timeline], None]) -> None:
        for linkage in LINKAGES:
            with self.subTest(linkage):
                run(program(), "check", "--strict", trace_of(name, linkage))
                assert_shows(meaning_of(trace_of(name, linkage).read_bytes()))

    def check_in_perfetto(self, name: str, assert_shows: Callable[[Timeline], None]) -> None:
        """Perfetto is given each trace as it was recorded, and converted."""
        setting("TRACE_PROCESSOR")
        for linkage in LINKAGES:
            recorded = trace_of(name, linkage)
            converted = recorded.with_suffix(".pftrace")
            run(program(), "--strict", recorded, "-o", converted)
            held = meaning_of(recorded.read_bytes())
            for trace in (recorded, converted):
                with self.subTest(trace.name, linkage=linkage):
                    shown = perfetto_viewer.view(trace)
                    self.assertEqual(shown.errors, {})
                    self.assertCountEqual([item.name for item in shown.slices],
                                          [item.name for item in held.slices])
                    self.assertNotIn(OPEN, [item.duration for item in shown.slices])
                    assert_shows(shown)

    def assert_shows_signposts(self, shown: Timeline) -> None:
        slices = sorted(shown.slices, key=lambda item: item.start)
        first, second = [item for item in slices if item.name == "download" and item.duration > 0]
        self.assertLess(second.start, first.end, "the intervals overlap")
        self.assertLess(first.end, second.end, "neither interval holds the other")
        self.assertEqual([item.name for item in slices if item.thread],
                         ["load", "receive", "receive", "receive", "first paint", "receive"])
        [connections] = shown.counters.values()
        self.assertEqual([value for _, value in sorted(connections.points)], [1, 2, 1, 0])

    def assert_shows_image_copy(self, shown: Timeline) -> None:
        threads = shown.slices_by_thread()
        self.assertCountEqual([shown.thread_names[thread] for thread in threads],
                              ["top half", "bottom half"])
        band = ("copy", 1920 * 1080 * 4 // 8)  # each thread copies four eighths of the image
        for copies in threads.values():
            self.assertEqual([(item.name, item.args["bytes"]) for item in copies], [band] * 4)
            self.assertGreater(min(item.duration for item in copies), 0)
