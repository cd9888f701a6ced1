"""Views a converted file, with the suite's own viewers or with Perfetto."""

from pathlib import Path

import json_viewer
import perfetto_viewer
import pftrace_viewer
from comparison import Comparison
from fxt_meaning import Meaning
from timeline import Timeline


def view(output: Path, in_perfetto: bool) -> Timeline:
    if in_perfetto:
        return perfetto_viewer.view(output)
    own_viewer = json_viewer if output.suffix == ".json" else pftrace_viewer
    shown: Timeline = own_viewer.view(output.read_bytes())
    return shown


def compare(held: Meaning, output: Path, in_perfetto: bool) -> Comparison:
    return Comparison(held, view(output, in_perfetto), output.suffix[1:], in_perfetto)
