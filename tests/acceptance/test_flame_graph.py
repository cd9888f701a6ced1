"""The flame graph draws the folded stacks, stays small, and works in a browser."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from browser import Browser
from harness import FIXTURES, AcceptanceTest, traceconv
from test_summaries import THREAD, Stack, folded_stacks, trace_of

import fxt

SVG = "{http://www.w3.org/2000/svg}"
THUMBNAILS = FIXTURES / "thumbnails.fxt"
PICTURE = FIXTURES.parent / "docs" / "images" / "flame-graph.svg"
FULL_WIDTH, GAP = 1180, 1
MAX_SIZE = 10**6
MARKUP = "</title></g><script>window.ran=1</script>]]>&amp;<!--"
AWKWARD_NAMES: dict[str | bytes, str] = {
    MARKUP: MARKUP, "a;b \"c\" 'd' 1": "a;b \"c\" 'd' 1", "line\nbreak\0": "line break ",
    b"bad\xff": "bad\ufffd", "not XML \uffff": "not XML \ufffd",
    "日本語" * 60: "日本語" * 44 + "日…",
}


class Box(NamedTuple):
    stack: Stack
    x: float
    width: float


def boxes_of(svg: bytes) -> list[Box]:
    """Without the root. A frame's caller is the latest one above it."""
    boxes: list[Box] = []
    path: list[tuple[float, str]] = []
    for title, rect, _ in ElementTree.fromstring(svg).iterfind(f"{SVG}g[@id='frames']/*"):
        y = float(rect.attrib["y"])
        path = [*(step for step in path if step[0] < y), (y, str(title.text).split("\n")[0])]
        boxes.append(Box(tuple(name for _, name in path[1:]), float(rect.attrib["x"]),
                         float(rect.attrib["width"])))
    return boxes[1:]


def totals_of(stacks: Counter[Stack]) -> Counter[Stack]:
    totals: Counter[Stack] = Counter()
    for stack, weight in stacks.items():
        totals.update({stack[:depth + 1]: weight for depth in range(len(stack))})
    return totals


def draw(trace: bytes) -> bytes:
    return traceconv("-", "-o", "-", "--to", "svg", stdin=trace)


def awkward_trace() -> bytes:
    return trace_of(*(fxt.complete(10 * n, 10 * n + 10, THREAD, name)
                      for n, name in enumerate(AWKWARD_NAMES)))


class FlameGraphTest(AcceptanceTest):
    def test_the_picture_in_the_docs_is_current(self) -> None:
        self.assertTrue(draw(THUMBNAILS.read_bytes()) == PICTURE.read_bytes(),
                        f"run: ./dev run {THUMBNAILS} -o {PICTURE}")

    def test_each_frame_has_its_share_and_lies_under_its_caller(self) -> None:
        stacks = folded_stacks(THUMBNAILS.read_bytes())
        totals = totals_of(stacks)
        boxes = {box.stack: box for box in boxes_of(draw(THUMBNAILS.read_bytes()))}
        self.assertEqual(list(boxes), sorted(totals))
        right_edges: dict[Stack, float] = {}
        for stack, box in boxes.items():
            width = FULL_WIDTH * totals[stack] / stacks.total()
            self.assertAlmostEqual(box.width, width - GAP, delta=0.01 if width > 4 else 1.01)
            if caller := stack[:-1]:
                self.assertAlmostEqual(box.x, right_edges.get(caller, boxes[caller].x), delta=0.02)
            right_edges[caller] = box.x + width

    def test_names_stay_text(self) -> None:
        svg = draw(awkward_trace())
        self.assertEqual({box.stack for box in boxes_of(svg)},
                         {(shown,) for shown in AWKWARD_NAMES.values()})
        self.assertEqual(len(list(ElementTree.fromstring(svg).iter(f"{SVG}script"))), 1)

    def test_only_the_widest_frames_are_drawn(self) -> None:
        count = 6000
        for filler in ("", "&" * 500):
            svg = draw(trace_of(*(fxt.complete(n * count, n * count + n // 7 + 1, THREAD,
                                               f"{n} {filler}") for n in range(count))))
            drawn = [int(box.stack[0].split()[0]) // 7 for box in boxes_of(svg)]
            self.assertTrue(MAX_SIZE / 4 < len(svg) < MAX_SIZE, len(svg))
            self.assertEqual(sorted(drawn), [n // 7 for n in range(count - len(drawn), count)])
            self.assertIn(f"narrowest {count - len(drawn)} frames are".encode(), svg)

    def test_a_trace_without_slices_gives_a_picture_that_says_so(self) -> None:
        text = "".join(ElementTree.fromstring(draw(trace_of())).itertext())
        self.assertIn("no slice", text)


def frame(name: str) -> str:
    """JavaScript for the rectangle of the first frame of this name."""
    return (f"[...document.querySelectorAll('#frames title')].find(title => "
            f"title.textContent.startsWith({json.dumps(name + chr(10))})).nextSibling")


def element(identifier: str) -> str:
    return f"document.getElementById('{identifier}')"


class BrowserTest(AcceptanceTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        super().setUp()
        self.show(self.convert(THUMBNAILS, "svg"))
        self.stacks = folded_stacks(THUMBNAILS.read_bytes())

    def tearDown(self) -> None:
        self.assertEqual(self.browser.errors, [])

    def show(self, path: Path) -> None:
        self.browser.open(path)
        self.full_width = self.width_of("all")

    def width_of(self, name: str) -> float:
        return float(self.browser.evaluate(f"{frame(name)}.getBoundingClientRect().width"))

    def text_of(self, identifier: str) -> str:
        return str(self.browser.evaluate(f"{element(identifier)}.textContent"))

    def time_in(self, *names: str) -> int:
        return sum(time for stack, time in self.stacks.items() if set(names) & set(stack))

    def assert_share(self, name: str, whole: int) -> None:
        expected = (self.full_width + GAP) * self.time_in(name) / whole - GAP
        self.assertAlmostEqual(self.width_of(name), expected, delta=0.1)

    def test_hovering_describes_a_frame(self) -> None:
        summary = self.text_of("details")
        self.browser.hover(frame("idct_8x8"))
        share = 100 * self.time_in("idct_8x8") / self.stacks.total()
        self.assertEqual(self.text_of("details"),
                         f"idct_8x8: 36.25 ms ({share:.2f}%), self 36.25 ms")
        self.browser.hover(element("heading"))
        self.assertEqual(self.text_of("details"), summary)

    def test_clicking_zooms_and_the_button_resets(self) -> None:
        self.assert_share("dequantize", self.stacks.total())
        self.browser.click(frame("decode_scan"))
        self.assert_share("decode_scan", self.time_in("decode_scan"))
        self.assert_share("dequantize", self.time_in("decode_scan"))
        self.assertEqual(self.browser.evaluate(f"{frame('dequantize')}.nextSibling.textContent"),
                         "dequantize")
        self.assertEqual((self.width_of("worker"), self.width_of("resize")), (self.full_width, 0))
        self.browser.click(frame("make_thumbnail"))
        self.assert_share("resize", self.time_in("make_thumbnail"))
        self.browser.click(element("reset"))
        self.assert_share("resize", self.stacks.total())

    def test_searching_marks_frames_and_counts_recursion_once(self) -> None:
        def colour(name: str) -> str:
            return str(self.browser.evaluate(f"getComputedStyle({frame(name)}).fill"))

        before = colour("median_cut")
        self.browser.press(*"/Median")
        self.assertEqual(self.text_of("matched"),
                         f"{100 * self.time_in('median_cut') / self.stacks.total():.2f}% matched")
        self.assertNotIn(colour("median_cut"), (before, colour("resize")))
        self.browser.click(frame("encode_png"))
        share = 100 * self.time_in("median_cut") / self.time_in("encode_png")
        self.assertEqual(self.text_of("matched"), f"{share:.2f}% matched")
        self.browser.press("Escape")
        self.assertEqual((self.text_of("matched"), colour("median_cut")), ("", before))
        self.assert_share("resize", self.stacks.total())

    def test_names_stay_text(self) -> None:
        self.show(self.save("awkward.svg", draw(awkward_trace())))
        self.browser.click(frame(MARKUP))
        self.assertEqual(self.browser.evaluate(f"{frame(MARKUP)}.nextSibling.textContent"), MARKUP)
        self.assertTrue(self.text_of("details").startswith(MARKUP))
        self.assertIsNone(self.browser.evaluate("window.ran"))
