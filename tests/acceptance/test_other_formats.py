"""JSON and protobuf input converts to each format with what an exact reading of it gives."""

import itertools
from pathlib import Path

import crossing
import perfetto_viewer
from crossing import FORMATS, Crossing
from harness import (FIXTURES, AcceptanceTest, corpus_file, is_sampled, largest_first, run,
                     sample_for, setting, traceconv)
from nesting import count_overlaps
from timeline import OPEN, Timeline

# The suite's readers cannot take these. The tests that name them say what they give.
UNREADABLE = {"incremental-zstd.pftrace", "p28-zstd-packet.pftrace", "damaged-event.json",
              "p12-raw-deflate.pftrace", "p24-truncated.pftrace"}
UNTIDY_FORMS = ("form-lines.json", "form-unclosed.json", "form-utf16.json", "damaged-event.json")
PACKED_FORMS = ("incremental-deflate.pftrace", "incremental-zstd.pftrace")
# Files with slices that overlap or tie, and how many of them overlap partly.
HARD_FILES = {"kineto-ns-resolution.json.gz": 0, "kineto-cuda-alexnet.json.gz": 8,
              "bazel-local-jobs4.json.gz": 0, "clang14-time-trace.json": 0}
ROUND_TRIPS = ("magic-trace/c-demo.fxt.gz", "magic-trace/c-hello-world.fxt.gz",
               "magic-trace/old-c-hello-world.ftf", "fuchsia/example_benchmark.fxt")


def corpus(name: str) -> Path:
    return setting("TRACECONV_CORPUS") / name


def readable_files(*folders: Path) -> list[Path]:
    return largest_first(path for folder in folders for path in folder.iterdir()
                         if {".json", ".pftrace"} & set(path.suffixes)
                         and path.name not in UNREADABLE and not path.name.startswith("probes-"))


def real_files() -> list[Path]:
    return readable_files(corpus("json"), corpus("perfetto"))


def overlaps_in(timeline: Timeline) -> int:
    return sum(map(count_overlaps, timeline.slices_by_thread().values()))


def extra_rows_in(timeline: Timeline) -> int:
    return sum(len({item.row for item in slices}) - 1
               for slices in timeline.slices_by_thread().values())


def rewriting(source: Path, extension: str) -> list[str]:
    """The same format would be a copy, which test_json_copy.py and test_perfetto_copy.py judge."""
    return ["--sort"] if extension != "fxt" and f".{extension}" in source.suffixes else []


class ReadBackTest(AcceptanceTest):
    """Needs no Perfetto, and also sees arguments, arrows, names, samples and anchors."""

    def check(self, source: Path) -> None:
        records = crossing.records_of(source)
        outputs = [self.convert(source, extension, *rewriting(source, extension))
                   for extension in FORMATS]
        # PerfettoTest judges every output of those.
        judged = sample_for(source, outputs) if source.name in HARD_FILES else outputs
        self.assert_no_faults([f"{output.name}: {fault}" for output in judged
                               for fault in crossing.read_back_faults(source, records, output)])

    def test_fixtures(self) -> None:
        self.check_each(readable_files(FIXTURES), self.check)

    def test_real_files(self) -> None:
        self.check_each(real_files(), self.check)

    def test_cases_that_viewers_get_wrong(self) -> None:
        self.check_each(readable_files(corpus("viewer-cases")), self.check)

    def test_a_wrong_trace_is_noticed(self) -> None:
        source = FIXTURES / "every-phase.json"
        for extension in FORMATS:
            other = self.convert(FIXTURES / "top-level-keys.json", extension)
            faults = crossing.read_back_faults(source, crossing.records_of(source), other)
            self.assertLessEqual(
                {"slices", "threads", "arguments", "arrows", "counters", "runs", "call stacks"},
                {fault.partition(":")[0] for fault in faults})


class EquivalentInputTest(AcceptanceTest):
    def assert_same_outputs(self, first: Path, second: Path) -> None:
        for extension in FORMATS:
            with self.subTest(second.name, extension=extension):
                options = rewriting(first, extension)
                self.assertEqual(self.convert(first, extension, *options).read_bytes(),
                                 self.convert(second, extension, *options).read_bytes())

    def test_untidy_json_and_the_events_around_a_broken_one(self) -> None:
        for name in UNTIDY_FORMS:
            self.assert_same_outputs(FIXTURES / "form-array.json", FIXTURES / name)

    def test_compressed_packets(self) -> None:
        for name in PACKED_FORMS:
            self.assert_same_outputs(FIXTURES / "incremental.pftrace", FIXTURES / name)

    def test_another_producers_zstd_packet(self) -> None:
        self.assert_same_outputs(corpus("viewer-cases/p01-minimal.pftrace"),
                                 corpus("viewer-cases/p28-zstd-packet.pftrace"))


class DamagedPacketTest(AcceptanceTest):
    def assert_slices(self, name: str, slices: list[tuple[int, int, str]]) -> None:
        for extension in FORMATS:
            shown = crossing.read_back(self.convert(corpus("viewer-cases") / name, extension))
            self.assertEqual(list(map(crossing.outline, shown.slices)), slices)

    def test_a_cut_costs_only_the_last_packet(self) -> None:
        self.assert_slices("p24-truncated.pftrace", [(1000, OPEN, "work")])

    def test_a_packet_that_does_not_inflate_invents_nothing(self) -> None:
        self.assert_slices("p12-raw-deflate.pftrace", [])


class PerfettoTest(AcceptanceTest):
    """JSON is sorted, since v47 needs that for ties and negative times."""

    def setUp(self) -> None:
        super().setUp()
        setting("TRACE_PROCESSOR")

    def check(self, case: tuple[Path, str]) -> Timeline:
        source, extension = case
        shown, faults = crossing.in_perfetto(source, self.convert(source, extension, "--sort"))
        self.assert_no_faults(faults)
        return shown

    def test_ties_and_overlaps_of_real_files(self) -> None:
        def check(case: tuple[Path, str]) -> None:
            shown, overlaps = self.check(case), HARD_FILES[case[0].name]
            self.assertEqual(overlaps_in(shown), overlaps)
            self.assertEqual(extra_rows_in(shown) > 0, overlaps > 0)

        self.check_each([(corpus("json") / name, extension) for name in HARD_FILES
                         for extension in FORMATS], check)

    def test_other_real_files(self) -> None:
        self.check_each([(path, extension) for path in real_files() if path.name not in HARD_FILES
                         for extension in sample_for(path, FORMATS[::-1])], self.check)

    def test_fixtures(self) -> None:
        distinct = [path for path in readable_files(FIXTURES)
                    if path.name not in UNTIDY_FORMS + PACKED_FORMS]
        self.check_each(itertools.product(distinct, FORMATS), self.check)

    def test_the_suite_reads_real_protobuf_as_perfetto_does(self) -> None:
        def check(source: Path) -> None:
            held = crossing.meaning_for("json", crossing.records_of(source, only_drawn=True))
            shown = perfetto_viewer.view(source, with_args=False)
            shown.errors.clear()  # they are the producer's, since nothing was converted
            # Perfetto also makes counters of thread times, and of packets that traceconv skips.
            labels = {(" ".join(series.label).strip(),) for series in held.counters.values()}
            shown.counters = {key: series for key, series in shown.counters.items()
                              if series.label in labels}
            comparison = Crossing(held, shown, ("pftrace", "json"), through_sql=True)
            self.assert_no_faults(comparison.viewer_faults())

        sources = readable_files(corpus("perfetto"))
        self.check_each(itertools.filterfalse(is_sampled, sources), check)


class RoundTripTest(AcceptanceTest):
    def test_fxt_looks_the_same_after_another_format(self) -> None:
        sametrace = setting("SAMETRACE")

        def check(case: tuple[Path, str]) -> None:
            original, extension = case
            returned = self.convert(self.convert(original, extension), "fxt")
            traceconv("check", "--strict", returned)
            self.assertRegex(run(sametrace, original, returned), rb"^same: ")

        self.check_each([(path, extension) for path in map(corpus_file, ROUND_TRIPS)
                         for extension in sample_for(path, ("json", "pftrace"))], check)
