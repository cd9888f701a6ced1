"""Random slice trees come back with every start, duration, parent, argument and arrow."""

import viewing
from comparison import Comparison
from fxt_meaning import meaning_of
from fxt_reader import Kind, read_records
from harness import AcceptanceTest, setting
from nesting import fits_one_row
from random_trees import EVERY_STYLE, Style, random_trace

SEEDS = range(4)
ROOTS = 12
ROOTS_FOR_MANY_BATCHES = 1200
BATCH_RECORDS = 4096
SORTED_OUTPUTS = [("pftrace",), ("json", "--sort"), ("fxt", "--sort")]


class SliceTreeTest(AcceptanceTest):
    def check_outputs(self, trace: bytes, outputs: list[tuple[str, ...]],
                      in_perfetto: bool) -> None:
        source, held = self.save("trees.fxt", trace), meaning_of(trace)
        self.assertTrue(held.arrows)

        def check(output: tuple[str, ...]) -> None:
            converted = self.convert(source, *output)
            self.assert_no_faults(viewing.compare(held, converted, in_perfetto).faults())

        self.check_each(outputs, check)

    def check_sorted_fxt(self, trace: bytes) -> None:
        output = self.convert(self.save("trees.fxt", trace), "fxt", "--sort").read_bytes()
        times = [record.time for record in read_records(output) if record.kind <= Kind.FLOW_END]
        self.assertTrue(times == sorted(times), "events are out of time order")
        shown = meaning_of(output)
        for thread, slices in shown.slices_by_thread().items():
            self.assertTrue(fits_one_row(slices), f"the slices of {thread} do not nest")
        comparison = Comparison(meaning_of(trace), shown, "fxt", through_sql=False)
        self.assert_no_faults(comparison.content_faults())

    def test_pftrace_and_sorted_json(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                trace = random_trace(seed, EVERY_STYLE, ROOTS)
                self.check_outputs(trace, SORTED_OUTPUTS[:2], in_perfetto=False)

    def test_sorted_fxt(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.check_sorted_fxt(random_trace(seed, EVERY_STYLE, ROOTS))

    def test_streamed_json_of_threads_that_keep_to_one_style(self) -> None:
        styles = [Style(pair_share=0), Style(pair_share=0, is_shuffled=True), Style(pair_share=1)]
        for seed in SEEDS:
            with self.subTest(seed=seed):
                trace = random_trace(seed, styles, 10 * ROOTS)
                self.check_outputs(trace, [("json",)], in_perfetto=False)

    def test_many_batches(self) -> None:
        styles = [Style(0.5), Style(0.5, is_shuffled=True), Style(0.5, True, overlaps=True)]
        trace = random_trace(len(SEEDS), styles, ROOTS_FOR_MANY_BATCHES)
        self.assertGreater(len(read_records(trace)), 8 * BATCH_RECORDS)
        self.check_outputs(trace, SORTED_OUTPUTS[:2], in_perfetto=False)
        self.check_sorted_fxt(trace)

    def test_in_perfetto(self) -> None:
        setting("TRACE_PROCESSOR")
        trace = random_trace(len(SEEDS) + 1, EVERY_STYLE, 4 * ROOTS)
        self.check_outputs(trace, SORTED_OUTPUTS, in_perfetto=True)
