"""Damage costs only what it touches, invents nothing, and can be repaired."""

import random
from collections import Counter
from pathlib import Path

import perfetto_viewer
import viewing
from fxt_meaning import meaning_of
from fxt_reader import Kind, Record, read_records
from harness import (FIXTURES, IS_EXHAUSTIVE, STATUS_DAMAGED, AcceptanceTest, corpus_file,
                     corpus_files, fixture_files, is_damaged, read_plain, setting, traceconv)
from timeline import Timeline

NOISE_SIZE = 512
NOISE_SEEDS = range(3 if IS_EXHAUSTIVE else 1)
MAX_LOST_SHARE = 0.001
# What fixtures/src/damaged.py puts around each fault, as (name, start, duration, number).
GOOD_SLICES = [(name, start + 100 * number, 50, number)
               for name, start in (("before", 1000), ("after", 3000)) for number in range(8)]


def events_of(trace: bytes) -> Counter[Record]:
    return Counter(record for record in read_records(trace) if record.kind <= Kind.FLOW_END)


def outline(timeline: Timeline) -> Counter[object]:
    return Counter((item.name, item.start, item.duration) for item in timeline.slices)


class DamageTest(AcceptanceTest):
    def test_good_slices_survive_each_fault(self) -> None:
        def check(case: tuple[Path, str]) -> None:
            shown = viewing.view(self.convert(*case), in_perfetto=False)
            kept = [(item.name, item.start, item.duration, item.args.get("number"))
                    for item in shown.slices if (item.name, item.start) != ("faulty", 2000)]
            self.assertEqual(kept, GOOD_SLICES)

        self.check_each([(path, extension) for path in fixture_files() if is_damaged(path)
                         for extension in ("json", "pftrace")], check)

    def test_events_around_a_real_producers_wrong_size_survive(self) -> None:
        source = corpus_file("ftfrs/driver-long-string-arg.ftf")
        for extension in ("json", "pftrace"):
            shown = viewing.view(self.convert(source, extension), in_perfetto=False)
            kept = [(item.name, item.start) for item in shown.slices if item.name != "long-arg"]
            self.assertEqual(kept, [("first", 1), ("last", 3)])

    def test_noise_in_a_real_trace_costs_little_and_invents_nothing(self) -> None:
        trace = read_plain(corpus_file("magic-trace/c-demo.fxt.gz"))
        events = events_of(trace)
        happenings = {(event.kind, event.time, event.thread) for event in events}

        def check(seed: int) -> None:
            generator = random.Random(seed)
            start = len(trace) // 2 + generator.randrange(NOISE_SIZE)
            noisy = trace[:start] + generator.randbytes(NOISE_SIZE) + trace[start + NOISE_SIZE:]
            kept = events_of(traceconv("-", "-o", "-", "--to", "fxt", "--repair", stdin=noisy,
                                       status=STATUS_DAMAGED))
            self.assertLess((events - kept).total(), MAX_LOST_SHARE * events.total())
            # An event whose string definition was hit keeps its time but reads with another name.
            self.assertEqual([e for e in kept if (e.kind, e.time, e.thread) not in happenings], [])
            self.assertLessEqual(kept.total(), events.total())

        self.check_each(NOISE_SEEDS, check)


class RepairTest(AcceptanceTest):
    def check_repair(self, path: Path) -> None:
        repaired = self.convert(path, "fxt", "--repair")
        traceconv("check", "--strict", repaired)
        before, after = (viewing.view(self.convert(source, "pftrace"), in_perfetto=False)
                         for source in (path, repaired))
        self.assertEqual(outline(after), outline(before))

    def test_repaired_fixtures_are_clean_and_lose_no_slice(self) -> None:
        self.check_each(fixture_files(), self.check_repair)

    def test_repaired_corpus_files_are_clean(self) -> None:
        def check(path: Path) -> None:
            traceconv("check", "--strict", self.convert(path, "fxt", "--repair"))

        self.check_each(corpus_files(), check)

    def check_in_perfetto(self, path: Path) -> None:
        repaired = self.convert(path, "fxt", "--repair")
        shown = perfetto_viewer.view(repaired)
        self.assertEqual(shown.errors, {})
        self.assertTrue(shown.slices)
        self.assertEqual(len(shown.slices), len(meaning_of(repaired.read_bytes()).slices))

    def test_perfetto_loads_repaired_fixtures(self) -> None:
        setting("TRACE_PROCESSOR")
        damaged = [path for path in fixture_files() if is_damaged(path)]
        self.check_each([*damaged, FIXTURES / "no-magic.fxt"], self.check_in_perfetto)

    def test_perfetto_loads_repaired_corpus_files(self) -> None:
        setting("TRACE_PROCESSOR")
        self.check_each(filter(is_damaged, corpus_files()), self.check_in_perfetto)
