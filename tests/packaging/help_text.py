"""What the installed program says of itself. It prints this from its own tables."""

import functools
import re
import subprocess
from typing import NamedTuple

from installation import new_folder, program, text_of


class Option(NamedTuple):
    letter: str  # such as "-o", or empty
    name: str
    value: str  # such as "OUT", or empty
    purpose: str

    @property
    def spelling(self) -> str:
        return f"{self.letter}, {self.name} {self.value}".strip(", ")


@functools.cache
def help_text() -> str:
    return text_of(program(), "--help")


def rows(pattern: str) -> list[tuple[str, ...]]:
    found = [match.groups("") for match in re.finditer(pattern, help_text(), flags=re.M)]
    if not found:
        raise AssertionError(f"nothing in --help matches {pattern}")
    return found


def options() -> list[Option]:
    return [Option(*row) for row in rows(r"^ +(?:(-\w), )?(--\S+)(?: ([A-Z=]+))? +(.+)$")]


def commands() -> list[tuple[str, ...]]:
    """The word and purpose of each that has a word."""
    return rows(r"^  traceconv ([a-z]+) (?:IN\S*(?: -o OUT)?|BEFORE AFTER) +(.+)$")


def input_formats() -> list[tuple[str, ...]]:
    """The name and description of each."""
    return rows(r"^  ([a-z]+)  +([^. ].+)$")


def formats() -> list[tuple[str, ...]]:
    """The name and extensions of each output format."""
    return rows(r"^  ([a-z]+) +(\..+)$")


def exit_statuses() -> list[tuple[str, ...]]:
    return rows(r"^  (\d)  (.+)$")


@functools.cache
def options_of(*command: str) -> set[str]:
    """The long options that a command does not refuse."""
    samples = {"": "", "OUT": "=out.fxt", "FORMAT": "=fxt", "HZ": "=1", "N": "=1", "SIZE": "=1G",
               "ARG": "=a", "T": "=1s", "GLOB": "=*", "HOW": "=none", "FILE=T": "=a=1s",
               "LIST": "=time,probe", "START=END": "=a=b", "WHAT": "=self", "PERCENT": "=1%",
               "NAME": "=cpu", "TABLE": "=flows", "VIEWER": "=perfetto"}
    folder = new_folder()

    def applies(option: Option) -> bool:
        # Standard input twice is wrong too, which stops the command before it does anything.
        line = [str(program()), *command, "-", "-", option.name + samples[option.value]]
        return b"does not apply" not in subprocess.run(line, cwd=folder, capture_output=True).stderr

    return {option.name for option in options() if applies(option)}
