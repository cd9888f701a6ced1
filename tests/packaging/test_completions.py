"""Presses a key in real shells, and compares what they offer with what the program accepts."""

import os
import pty
import select
import subprocess
from pathlib import Path

import help_text
from harness import HANG_SECONDS
from installation import PackagingTest, need, new_folder, only, prefix

READY = b"ready>"
INSERT_ALL_MATCHES = "\x0f"  # Ctrl-O

# In both shells the key inserts every match, and a stand-in for the program prints its arguments.
COMMON_SETUP = """
traceconv() { printf '%s\\n' "$@" >"$HOME/arguments"; }
PS1=ready'>'
"""
BASH_SETUP = """
source "{script}"
bind '"\\C-o": insert-completions'
"""
ZSH_SETUP = """
fpath=("{script.parent}" $fpath)
autoload -U compinit && compinit -u -D
insert_all() {{ _main_complete; compstate[insert]=all; }}
zle -C insert-all complete-word insert_all
bindkey -e
bindkey '^O' insert-all
"""


class Shell:
    """An interactive shell on a terminal of its own, in a folder that holds one trace."""

    def __init__(self, command: list[str], setup: str) -> None:
        self._home, folder = new_folder(), new_folder()
        (folder / "my trace.fxt").touch()
        (self._home / "setup").write_text(setup + COMMON_SETUP)
        self._terminal, far_end = pty.openpty()
        self._process = subprocess.Popen(
            command, stdin=far_end, stdout=far_end, stderr=far_end, cwd=folder,
            env={"HOME": str(self._home), "PATH": os.environ["PATH"], "TERM": "vt100"},
            start_new_session=True)
        os.close(far_end)
        self._enter("source ~/setup")

    def _enter(self, line: str) -> None:
        # The prompt is also drawn again while a line is edited, so it alone does not mark the end.
        os.write(self._terminal, f"{line} ; echo fin''ished\n".encode())
        shown = b""
        while READY not in shown.partition(b"finished")[2]:
            if not select.select([self._terminal], [], [], HANG_SECONDS)[0]:
                raise AssertionError(f"the shell hangs after {shown!r}")
            shown += os.read(self._terminal, 4096)

    def offers(self, typed: str) -> set[str]:
        """The matches for the last word of `typed`."""
        self._enter(f"traceconv {typed}{INSERT_ALL_MATCHES}")
        arguments = (self._home / "arguments").read_text().splitlines()
        return set(arguments[typed.count(" "):])

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


class Completions(PackagingTest):
    def start(self, command: list[str], setup: str, script: Path) -> Shell:
        need(command[0])
        shell = Shell(command, setup.format(script=script))
        self.addCleanup(shell.close)
        return shell

    def check(self, shell: Shell) -> None:
        commands = [word for word, _ in help_text.commands()]
        formats = [name for name, _ in help_text.formats()]
        expected = {
            "--": help_text.options_of(),
            "in.fxt --to ": {name + ending for name in formats for ending in ("", ".gz", ".zst")},
            "--from ": {name for name, _ in help_text.input_formats()},
            "in.fxt --align ": {"start", "none"},
            "in.fxt --table ": {"slices", "counters", "instants", "flows", "samples", "sched"},
            "open --viewer ": {"perfetto", "magic-trace", "speedscope"},
            "diff --metric ": {"self", "total", "count", "p50", "p99"},
            "diff a --vs my": {"my trace.fxt"},
            "my": {"my trace.fxt"},
            "check my": {"my trace.fxt"},
            "in.fxt -o my": {"my trace.fxt"},
            "in.fxt --jobs ": set(),
            "--from=fx": {"--from=fxt"},
        }
        words = commands + formats
        expected |= {word[:-1]: {w for w in words if w.startswith(word[:-1])} for word in words}
        for word in commands:
            expected[f"{word} --"] = help_text.options_of(word)
        for option in help_text.options():
            if option.value and option.name in help_text.options_of("check"):
                # An option's value is not taken for the command.
                expected[f"{option.letter or option.name} 1 check --js"] = {"--json"}
        for typed, matches in expected.items():
            with self.subTest(typed):
                self.assertEqual({word.removesuffix("=") for word in shell.offers(typed)}, matches)

    def test_bash(self) -> None:
        self.check(self.start(["bash", "--norc", "-i"], BASH_SETUP,
                              prefix() / "share" / "bash-completion" / "completions" / "traceconv"))

    def test_zsh(self) -> None:
        self.check(self.start(["zsh", "-f", "-i"], ZSH_SETUP, only(prefix(), "_traceconv")))
