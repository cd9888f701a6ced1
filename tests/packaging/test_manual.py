"""The installed man page says all that --help does."""

import re
import subprocess

import help_text
from installation import PackagingTest, need, prefix, version


class Manual(PackagingTest):
    def setUp(self) -> None:
        need("groff")
        page = prefix() / "share" / "man" / "man1" / "traceconv.1"
        # Plain text, with each paragraph on one line.
        self.rendered = subprocess.run(
            ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=1000n", str(page)],
            capture_output=True, text=True, check=True)

    def assert_lists(self, heading: str, entries: list[tuple[str, ...]]) -> None:
        """The section has just these tags, in order, and each text starts with its purpose."""
        section = re.split(r"\n(?=\S)", self.rendered.stdout.split(f"\n{heading}\n")[1])[0]
        paragraphs = [" ".join(paragraph.split()) for paragraph in section.strip().split("\n\n")]
        tagged = [text for text in paragraphs if not text[0].isupper()]
        self.assertEqual(len(tagged), len(entries), tagged)
        for text, (tag, purpose) in zip(tagged, entries):
            expected = f"{tag} {purpose[:1].upper()}{purpose[1:]}"
            self.assertEqual(text[:len(expected)], expected)

    def test_it_renders_cleanly_with_the_version(self) -> None:
        self.assertEqual(self.rendered.stderr, "")
        self.assertIn(f"traceconv {version()}", self.rendered.stdout)

    def test_options(self) -> None:
        self.assert_lists("OPTIONS", [(option.spelling, option.purpose)
                                      for option in help_text.options()])

    def test_commands(self) -> None:
        self.assert_lists("COMMANDS", help_text.commands())

    def test_formats(self) -> None:
        self.assert_lists("INPUT FORMATS", help_text.input_formats())
        self.assert_lists("OUTPUT FORMATS", [(f"{name} ({extensions})", "")
                                             for name, extensions in help_text.formats()])

    def test_exit_statuses(self) -> None:
        self.assert_lists("EXIT STATUS", help_text.exit_statuses())
