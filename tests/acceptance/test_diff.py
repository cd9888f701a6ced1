"""`diff` gives the right figures, tells a change from noise, and cannot be passed by accident."""

import itertools
import json
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import perfetto_tables
from browser import Browser
from harness import FIXTURES, STATUS_DAMAGED, AcceptanceTest, setting, traceconv
from test_flame_graph import MARKUP, SVG
from test_slowest import undescribed
from test_summaries import THREAD, Row, by_name, trace_of

import fxt

FAILED, USAGE, OVER_THRESHOLD = 1, 2, 4
TRIALS, RUNS, FUNCTIONS = 20, 10, 30

Times = Mapping[str, int | list[int]]

SUMS_IN_SQL = """
select json_array(name, sum(count), sum(self), sum(total)) row from (
  select name, 1 count, dur self,
    iif(ts < max(ts + dur) over (partition by track_id, name order by ts, depth
      rows between unbounded preceding and 1 preceding), 0, dur) total from slice
  union all select parent.name, 0, -child.dur, 0
    from slice child join slice parent on parent.id = child.parent_id) group by name
"""


def run_of(times: Times) -> bytes:
    """A call of each duration, one after another."""
    records, now = [], 0
    for name, durations in times.items():
        for duration in [durations] if isinstance(durations, int) else durations:
            records.append(fxt.complete(now, now + duration, THREAD, name))
            now += duration + 1
    return trace_of(*records)


def exact_p_value(before: Sequence[int], after: Sequence[int]) -> float:
    """By trying every way to deal the values out."""

    def distance(first: Sequence[int]) -> float:
        rest = [value for value in [*before, *after] if value not in first]
        return abs(sum(a > b for a in first for b in rest) - len(first) * len(rest) / 2)

    deals = list(itertools.combinations([*before, *after], len(before)))
    return sum(distance(deal) >= distance(before) for deal in deals) / len(deals)


class DiffTest(AcceptanceTest):
    def sides(self, before: Sequence[Times], after: Sequence[Times]) -> list[str | Path]:
        def saved(runs: Sequence[Times]) -> list[Path]:
            return [self.save("run.fxt", run_of(times)) for times in runs]

        return [*saved(before), "--vs", *saved(after)]

    def report(
        self, before: Sequence[Times], after: Sequence[Times], *options: str, status: int = 0
    ) -> Row:
        report: Row = json.loads(
            traceconv("diff", *self.sides(before, after), "--json", *options, status=status)
        )
        return report

    def expect(self, status: int, before: Times, after: Times, *options: str) -> None:
        traceconv("diff", *self.sides([before], [after]), *options, status=status)

    def test_one_pair_is_ranked_by_size_and_claims_nothing(self) -> None:
        rows = self.report(
            [{"a": 1000, "b": [500, 500], "c": 9000, "old": 70}],
            [{"a": 1100, "b": 300, "c": 9000, "new": 400}],
        )["rows"]
        self.assertEqual(
            [
                tuple(
                    row[key]
                    for key in (
                        "name",
                        "before",
                        "after",
                        "verdict",
                        "p_value",
                        "before_count",
                        "after_count",
                    )
                )
                for row in rows
            ],
            [
                ("b", 1000, 300, "unsure", None, 2, 1),
                ("new", 0, 400, "new", None, 0, 1),
                ("a", 1000, 1100, "unsure", None, 1, 1),
                ("old", 70, 0, "vanished", None, 1, 0),
                ("c", 9000, 9000, "same", None, 1, 1),
            ],
        )

    def test_each_metric(self) -> None:
        def trace(scale: int) -> Path:
            calls = [
                fxt.complete(1000 * n, 1000 * n + scale * n, THREAD, "f") for n in range(1, 101)
            ]
            inner = fxt.complete(100_000, 100_010, THREAD, "f")
            return self.save(
                "run.fxt",
                trace_of(*calls, *[inner][: scale - 1], fxt.complete(99_000, 99_050, THREAD, "g")),
            )

        pair = trace(1), trace(2)
        for metric, values in {
            "self": (5000, 10050),
            "total": (5050, 10100),
            "count": (100, 101),
            "p50": (50, 100),
            "p99": (99, 198),
        }.items():
            rows = json.loads(traceconv("diff", *pair, "--json", "--metric", metric))["rows"]
            self.assertEqual(by_name(rows, "before", "after")["f"], values, metric)

    def test_p_values_are_exact(self) -> None:
        chance = random.Random(2)
        for counts in ((4, 4), (3, 7), (6, 5)):
            values = {f"f{n}": chance.sample(range(1000, 2000), sum(counts)) for n in range(12)}
            runs = [{name: own[run] for name, own in values.items()} for run in range(sum(counts))]
            for row in self.report(runs[: counts[0]], runs[counts[0] :])["rows"]:
                own = values[row["name"]]
                self.assertAlmostEqual(
                    row["p_value"], exact_p_value(own[: counts[0]], own[counts[0] :])
                )

    def test_many_runs_take_the_normal_approximation(self) -> None:
        before = [{"f": 1000 + 2 * n} for n in range(40)]
        [row] = self.report(before, [{"f": times["f"] + 15} for times in before])["rows"]
        self.assertEqual(row["verdict"], "worse")
        self.assertAlmostEqual(row["p_value"], 0.009, delta=0.001)  # 528 of 1,600 pairs

    def test_too_few_runs_are_unsure_and_fail_only_if_all_agree(self) -> None:
        before = [{"f": 1000}, {"f": 1010}, {"f": 1020}]
        for first, status in ((2000, OVER_THRESHOLD), (1005, 0)):
            report = self.report(
                before, [{"f": first}, {"f": 2010}, {"f": 2020}], "--fail-above=10%", status=status
            )
            self.assertEqual(
                (report["enough_runs"], report["rows"][0]["verdict"]), (False, "unsure")
            )

    def test_many_calls_in_a_run_are_no_evidence(self) -> None:
        runs = [{"f": [time] * 200} for time in (100, 130, 160, 190, 115, 145, 175, 205)]
        self.assertEqual(
            self.report(runs[:4], runs[4:], "--fail-above=5%")["rows"][0]["verdict"], "same"
        )

    def noisy_trial(self, seed: int, slowdown: float) -> tuple[bool, bool]:
        """Whether the gate passed, and whether the slowed function came first without one."""
        chance = random.Random(seed)
        sizes = {f"f{n}": 10**5 * 20 ** chance.random() for n in range(FUNCTIONS)}
        slowed = chance.choice(list(sizes))

        def run(factor: float) -> Times:
            luck = chance.gauss(1, 0.05)
            return {
                name: round(size * luck * chance.gauss(1, 0.05) * (factor if name == slowed else 1))
                for name, size in sizes.items()
            }

        sides = self.sides([run(1) for _ in range(RUNS)], [run(slowdown) for _ in range(RUNS)])
        first = json.loads(traceconv("diff", *sides, "--json"))["rows"][0]["name"]
        try:
            traceconv("diff", *sides, "--fail-above=15%")
        except AssertionError:
            traceconv("diff", *sides, "--fail-above=15%", status=OVER_THRESHOLD)
            return False, first == slowed
        return True, first == slowed

    def test_noise_passes_the_gate(self) -> None:
        passes = sum(self.noisy_trial(seed, 1)[0] for seed in range(TRIALS))
        self.assertGreaterEqual(passes, TRIALS - 1)

    def test_a_slowed_function_is_named_first(self) -> None:
        outcomes = Counter(self.noisy_trial(seed, 1.35) for seed in range(TRIALS))
        self.assertGreaterEqual(outcomes[False, True], TRIALS - 1)

    def test_the_threshold_and_the_floor(self) -> None:
        before = {"large": 10**7, "small": 1000}
        self.expect(0, before, before | {"large": 11 * 10**6}, "--fail-above=10%")
        self.expect(OVER_THRESHOLD, before, before | {"large": 11 * 10**6 + 1}, "--fail-above=10%")
        self.expect(0, before, before | {"large": 10**6}, "--fail-above=0%")
        after = before | {"small": 3000}
        for option in ("--metric=self", "--min-change=3us", "--only=large"):
            self.expect(0, before, after, "--fail-above=10%", option)
        for option in ("--min-change=2us", "--only=small"):
            self.expect(OVER_THRESHOLD, before, after, "--fail-above=10%", option)

    def test_one_wild_run_moves_neither_the_figures_nor_the_floor(self) -> None:
        before = [{"f": 10**9}, *({"f": 10**4 + n} for n in range(8))]
        report = self.report(before, [{"f": 2 * 10**4 + n} for n in range(9)])
        self.assertEqual(
            (report["min_change"], report["rows"][0]["before"], report["rows"][0]["verdict"]),
            (10, 10**4 + 4, "worse"),
        )

    def test_new_names_are_held_to_the_whole_run(self) -> None:
        before = {"main": 1000, "old": 1000}
        self.expect(0, before, {"main": 1000, "renamed": 1000}, "--fail-above=10%")
        self.expect(0, before, before | {"added": 150}, "--fail-above=10%")
        self.expect(OVER_THRESHOLD, before, before | {"added": 250}, "--fail-above=10%")

    def test_a_gate_needs_something_to_compare(self) -> None:
        before, renamed = {"parse": 1000, "draw": 10}, {"parse2": 5000, "draw": 10}
        self.expect(FAILED, before, before, "--only=prase")
        self.expect(FAILED, before, before, "--only=parse", "--only=prase")
        self.expect(FAILED, before, renamed, "--only=parse", "--fail-above=10%")
        self.expect(FAILED, renamed, before, "--only=parse", "--fail-above=10%")
        self.expect(FAILED, before, {}, "--fail-above=10%")
        self.expect(0, before, renamed, "--only=parse")

    def test_only_changes_no_figure(self) -> None:
        pair = [FIXTURES / "thumbnails.fxt"] * 2
        every = json.loads(traceconv("diff", *pair, "--json"))["rows"]
        picked = json.loads(traceconv("diff", *pair, "--json", "--only=make_*"))["rows"]
        self.assertEqual(picked, [row for row in every if row["name"] == "make_thumbnail"])

    def test_more_names_and_runs_than_one_pass_holds(self) -> None:
        names = [f"f{n}" for n in range(9000)]
        before, after = (
            self.save("run.fxt", run_of({name: n + extra for n, name in enumerate(names)}))
            for extra in (1, 8)
        )
        rows = json.loads(traceconv("diff", *[before] * 16, "--vs", *[after] * 16, "--json"))[
            "rows"
        ]
        self.assertEqual(
            by_name(rows, "before", "after"), {name: (n + 1, n + 8) for n, name in enumerate(names)}
        )

    def check_sums(self, pair: tuple[Path, ...]) -> None:
        """Perfetto is given them converted, since its JSON importer joins some threads."""
        reports = [
            json.loads(traceconv("diff", *pair, "--json", "--metric", metric))["rows"]
            for metric in ("count", "self", "total")
        ]
        for side, path in zip(("before", "after"), pair):
            columns = [by_name([row for row in rows if row[side]], side) for rows in reports]
            sums = perfetto_tables.query(self.convert(path, "pftrace"), SUMS_IN_SQL)
            self.assertGreater(len(sums), 100)
            # It lists instants too, so names that take no time are left out.
            self.assertEqual(
                {name: [column.get(name, (0,))[0] for column in columns] for name in columns[2]},
                {name: figures for name, *figures in sums if figures[2]},
            )

    def test_real_pairs_agree_with_perfetto(self) -> None:
        folder = setting("TRACECONV_CORPUS") / "pairs"
        setting("TRACE_PROCESSOR")
        self.check_each(
            [tuple(sorted(folder.glob(f"{name}*"))) for name in ("clang", "kineto")],
            self.check_sums,
        )

    def test_statuses_and_files(self) -> None:
        good, damaged = FIXTURES / "demo.ftf", FIXTURES / "damaged-garbage.fxt"
        traceconv("diff", good, damaged, status=STATUS_DAMAGED)
        traceconv("diff", "-", good, stdin=good.read_bytes())
        for wrong in (
            "A",
            "A A A",
            "A --vs",
            "--vs A",
            "- -",
            "A --vs A --vs A",
            "A A --fail-above=10",
            "A A --min-change=5",
            "A A -o out.pftrace",
            "A A --metric=count --min-change=5ms",
        ):
            traceconv(
                "diff",
                *(str(good) if word == "A" else word for word in wrong.split()),
                status=USAGE,
            )
        output = self.save("out.json", b"[]")
        traceconv("diff", good, output, "-o", output, status=FAILED)
        traceconv("diff", good, good, "--only=none", "-o", output, status=FAILED)
        self.assertEqual([path.read_bytes() for path in output.parent.iterdir()], [b"[]"])
        traceconv("diff", good, good, "-o", output)
        self.assertEqual(output.read_bytes(), traceconv("diff", good, good, "--json"))

    def test_each_field_is_described(self) -> None:
        report = traceconv("diff", *self.sides([{"f": 1}], [{"f": 2}]), "--json")
        manual = (FIXTURES.parent / "docs" / "comparing.md").read_text()
        self.assertEqual(undescribed(report, manual), set())

    def test_markdown_keeps_names_as_text(self) -> None:
        name = "a|b `c` ``<img src=x>\n@all"
        output = self.scratch("out.md")
        traceconv(
            "diff",
            *self.sides([{name: [500, 500], "old": 5}], [{name: 2000, "new": 7}]),
            "-o",
            output,
            "--fail-above=10%",
            status=OVER_THRESHOLD,
        )
        text = output.read_text()
        self.assertIn(
            "| 1.00 us | 2.00 us | +1.00 us | +100.0% | unsure! | "
            "``` a\\|b `c` ``<img src=x>\\n@all ``` |\n",
            text,
        )
        self.assertEqual(
            re.findall("^### (.*)", text, flags=re.M),
            ["Changes", "New names", "Vanished names", "Changes in the number of calls"],
        )

    def flame_graph(self) -> Path:
        def trace(tid: int, times: Mapping[str, int]) -> Path:
            starts = [0, *itertools.accumulate(times.values())]
            return self.save(
                "run.fxt",
                trace_of(
                    fxt.thread_name((1, tid), f"thread {tid}"),
                    fxt.complete(0, starts[-1] + 100, (1, tid), f"step#{tid}"),
                    *(
                        fxt.complete(start, start + time, (1, tid), name)
                        for start, (name, time) in zip(starts, times.items())
                    ),
                ),
            )

        output = self.scratch("out.svg")
        before = {"grows": 100, "shrinks": 200, "old": 300}
        traceconv(
            "diff",
            trace(7, before),
            trace(8, before),
            "--vs",
            trace(9, {"grows": 200, "shrinks": 100, MARKUP: 200}),
            "-o",
            output,
        )
        return output

    def test_the_flame_graph_has_both_sides(self) -> None:
        frames = {}
        for title, rect, _ in ElementTree.parse(self.flame_graph()).iterfind(
            f"{SVG}g[@id='frames']/*"
        ):
            name, figures = str(title.text).split("\n")
            frames[name] = (figures.split(", self")[0], float(rect.attrib["width"]) + 1)
        whole = ("700 ns → 600 ns (-14.3%)", 1180)
        self.assertEqual(
            frames,
            {
                "all": whole,
                "thread #": whole,
                "step#": whole,
                "grows": ("100 ns → 200 ns (+100.0%)", 236),
                "shrinks": ("200 ns → 100 ns (-50.0%)", 236),
                "old": ("vanished, 300 ns → 0 ns", 354),
                MARKUP: ("new, 0 ns → 200 ns", 236),
            },
        )

    def test_the_flame_graph_in_a_browser(self) -> None:
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(self.flame_graph())
        browser.hover("frames.find(frame => frame.name === 'old').rect")
        self.assertRegex(browser.evaluate("byId('details').textContent"), "^old: vanished, 300 ns")
        self.assertEqual((browser.errors, browser.evaluate("window.ran")), ([], None))
