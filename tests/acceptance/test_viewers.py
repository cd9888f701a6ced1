"""A viewer shows of the output what the FXT file holds."""

from pathlib import Path

import perfetto_viewer
import viewing
from fxt_meaning import Meaning, meaning_of
from harness import (FIXTURES, AcceptanceTest, corpus_file, corpus_files, corpus_name,
                     fixture_files, read_plain, run, sample_for, setting)
from nesting import fits_one_row

# Perfetto reads these originals rightly, so its view of them is the reference.
READ_RIGHTLY_BY_PERFETTO = ("magic-trace/", "eio-trace/", "fxt-cpp/", "ftfrs/test.ftf",
                            "fuchsia/example_benchmark.fxt", "fuchsia/simple_trace.fxt")
# The suite's reader cannot follow lost framing; test_damage.py says what these must show.
LOST_FRAMING = ("damaged-cut.fxt", "damaged-garbage.fxt", "damaged-wrong-size.fxt",
                "damaged-zero-size.fxt", "driver-long-string-arg.ftf")
# test_round_trip.py shows that these convert just as another fixture does.
DUPLICATES = ("every-record-be.fxt", "demo.ftf.gz")


def is_read_rightly(path: Path) -> bool:
    return corpus_name(path).startswith(READ_RIGHTLY_BY_PERFETTO)


def fixtures() -> list[Path]:
    return [path for path in fixture_files() if path.name not in LOST_FRAMING + DUPLICATES]


def other_corpus_files() -> list[Path]:
    return [path for path in corpus_files()
            if not is_read_rightly(path) and path.name not in LOST_FRAMING]


def has_overlaps(held: Meaning) -> bool:
    return not all(map(fits_one_row, held.slices_by_thread().values()))


def has_child_first(held: Meaning) -> bool:
    """Whether a complete event shares its start with a longer one that is written later."""
    shortest: dict[object, int] = {}
    for item in held.slices:
        if item.depth is None and item.thread:
            if shortest.setdefault((item.thread, item.start), item.duration) < item.duration:
                return True
            shortest[item.thread, item.start] = item.duration
    return False


class OwnViewerTest(AcceptanceTest):
    """Needs no Perfetto, and also sees wakeups, anchors and the originals of renumbered ids."""

    def check(self, path: Path) -> None:
        held = meaning_of(read_plain(path))
        faults = []
        for output in (("pftrace",), ("json",), ("json", "--sort")):
            comparison = viewing.compare(held, self.convert(path, *output), in_perfetto=False)
            is_left_to_viewer = output == ("json",) and has_overlaps(held)
            found = comparison.content_faults() if is_left_to_viewer else comparison.faults()
            faults += [f"{' '.join(output)}: {fault}" for fault in found]
        self.assert_no_faults(faults)

    def test_fixtures(self) -> None:
        self.check_each(fixtures(), self.check)

    def test_scheduling_of_a_real_system(self) -> None:
        self.check(corpus_file("fuchsia/example_benchmark.fxt"))

    def test_a_wrong_trace_is_noticed(self) -> None:
        held = meaning_of((FIXTURES / "demo.ftf").read_bytes())
        for extension in ("json", "pftrace"):
            other = self.convert(FIXTURES / "every-record.fxt", extension)
            faults = viewing.compare(held, other, in_perfetto=False).faults()
            parts = {fault.partition(":")[0] for fault in faults}
            self.assertLessEqual({"slices", "arrows", "counters", "runs", "logs", "anchor"}, parts)


class PerfettoTest(AcceptanceTest):
    def setUp(self) -> None:
        super().setUp()
        setting("TRACE_PROCESSOR")

    def check(self, path: Path) -> None:
        held = meaning_of(read_plain(path))
        needs_sort = has_overlaps(held) or (has_child_first(held)
                                            and not perfetto_viewer.nests_child_first_json())
        faults = []
        json_output = ("json", "--sort") if needs_sort else ("json",)
        for output in sample_for(path, [("pftrace",), json_output]):
            comparison = viewing.compare(held, self.convert(path, *output), in_perfetto=True)
            faults += [f"{' '.join(output)}: {fault}" for fault in comparison.faults()]
        self.assert_no_faults(faults)

    def test_fixtures(self) -> None:
        self.check_each(fixtures(), self.check)

    def test_corpus_files_that_perfetto_misreads(self) -> None:
        self.check_each(other_corpus_files(), self.check)

    def test_corpus_files_look_the_same_as_their_originals(self) -> None:
        sametrace = setting("SAMETRACE")

        def check(case: tuple[Path, str]) -> None:
            path, extension = case
            self.assertRegex(run(sametrace, path, self.convert(path, extension)), rb"^same: ")

        self.check_each([(path, extension) for path in corpus_files() if is_read_rightly(path)
                         for extension in sample_for(path, ("pftrace", "json"))], check)
