"""A random trace keeps its content through each of the nine pairs of formats."""

from collections import Counter
from pathlib import Path

import crossing
from crossing import FORMATS
from harness import IS_EXHAUSTIVE, AcceptanceTest, setting
from random_formats import random_files

SEEDS = range(24 if IS_EXHAUSTIVE else 3)
ROOTS = 12


class AllPairsTest(AcceptanceTest):
    def sources(self, seed: int) -> list[Path]:
        return [self.save(f"seed-{seed}.{extension}", data)
                for extension, data in random_files(seed, ROOTS).items()]

    def test_the_three_inputs_hold_the_same_slices(self) -> None:
        meanings = [crossing.meaning_for("json", crossing.records_of(source))
                    for source in self.sources(0)]
        outlines = [Counter(map(crossing.outline, meaning.slices)) for meaning in meanings]
        self.assertTrue(outlines[0] == outlines[1] == outlines[2])
        for meaning in meanings:
            self.assertTrue(meaning.arrows and meaning.counters and meaning.process_names)

    def test_read_back(self) -> None:
        def check(source: Path) -> None:
            records = crossing.records_of(source)
            outputs = [self.convert(source, extension, "--sort") for extension in FORMATS]
            self.assert_no_faults([f"{output.name}: {fault}" for output in outputs
                                   for fault in crossing.read_back_faults(source, records, output)])

        self.check_each([source for seed in SEEDS for source in self.sources(seed)], check)

    def test_in_perfetto(self) -> None:
        # test_slice_trees.py does this for FXT input.
        def check(case: tuple[Path, str]) -> None:
            source, extension = case
            _, faults = crossing.in_perfetto(source, self.convert(source, extension, "--sort"))
            self.assert_no_faults(faults)

        setting("TRACE_PROCESSOR")
        self.check_each([(source, extension) for source in self.sources(len(SEEDS))
                         for extension in FORMATS if source.suffix != ".fxt"], check)
