"""The committed fixtures are what their sources give, and the builder follows the format."""

import sys
import unittest

from harness import FIXTURES, run
import fxt


class FixtureSourceTest(unittest.TestCase):
    def test_committed_fixtures_match_their_sources(self) -> None:
        run(sys.executable, FIXTURES / "assemble.py", "--check")

    def test_builder_gives_the_words_of_the_format_table(self) -> None:
        records = [fxt.magic(), fxt.complete(5, 9, 3, "ab", fxt.int32(7, -1), category=2)]
        self.assertEqual(fxt.encode(records, "big").hex(" ", 8).split(), [
            "0016547846040010",
            "8002000203140054",  # inline name, category 2, thread 3, 1 argument, complete, 5 words
            "0000000000000005",
            "6162000000000000",
            "ffffffff00070011",
            "0000000000000009",
        ])
