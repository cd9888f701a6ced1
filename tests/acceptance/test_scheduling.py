"""Scheduling that is written in Perfetto's compact form shows as the whole events would."""

import json
import random
from pathlib import Path

from harness import AcceptanceTest, traceconv
from perfetto_tables import query
from pftrace_fields import Ftrace, Packet
from protobuf import Message

EVENTS = """
select json_array('turn', ts, dur, cpu, tid, priority, end_state) row from sched
  join thread using (utid)
union all select json_array('state', ts, dur, a.tid, state, b.tid) from thread_state
  join thread a using (utid) left join thread b on b.utid = waker_utid
union all select json_array('error', name) from stats where value > 0 and severity != 'info'
"""


def random_text(seed: int) -> bytes:
    """Switches and wakeups with many equal times, and some that the compact form cannot hold."""
    chance = random.Random(seed)
    lines, time = ["# tracer: nop"], 1000
    running = [(0, 120), (0, 120)]
    for _ in range(6000):
        time += chance.choice([0] + [1] * 30)
        cpu = time // 40 % 2
        tid, priority = running[cpu]
        other = 100 * (cpu + 1) + chance.randrange(30)
        is_odd = chance.random() < 0.03
        # Perfetto reads the seconds as a double, which holds these exactly.
        start = f"t{tid}-{tid} [{cpu:03}] .... {time / 512:.9f}:"
        if chance.random() < 0.3:
            lines.append(f"{start} sched_waking: comm=t{other} pid={other} "
                         f"prio={-1 if is_odd else 120} target_cpu={chance.randrange(2):03}")
        elif other != tid:
            running[cpu] = other, chance.choice([-1, 100, 120])
            lines.append(f"{start} sched_switch: prev_comm=t{tid} prev_pid={tid} "
                         f"prev_prio={priority + is_odd} prev_state={chance.choice('RSD')} ==> "
                         f"next_comm=t{other} next_pid={other} next_prio={running[cpu][1]}")
    return "\n".join([*lines, ""]).encode()


def ftrace_lines(trace: Path) -> list[str]:
    """By CPU, each in its order."""
    lines: list[str] = json.loads(traceconv(trace, "--to", "json"))["systemTraceEvents"].splitlines()
    return sorted(lines, key=lambda line: line.partition("[")[2].partition("]")[0])


class CompactSchedulingTest(AcceptanceTest):
    def setUp(self) -> None:
        super().setUp()
        self.source = self.save("in.txt", random_text(1))
        self.output = self.convert(self.source, "pftrace")

    def test_both_forms_are_used_and_read_back_as_they_were(self) -> None:
        bundles = [packet.message(Packet.FTRACE)
                   for packet in Message(self.output.read_bytes()).messages(1)]
        self.assertGreater(sum(bundle.has(Ftrace.COMPACT) for bundle in bundles), 50)
        self.assertIn(sum(len(bundle.messages(Ftrace.EVENT)) for bundle in bundles), range(50, 1500))
        self.assertEqual(ftrace_lines(self.output), ftrace_lines(self.source))

    def test_perfetto_shows_what_it_does_for_the_text(self) -> None:
        shown = query(self.output, EVENTS)
        self.assertGreater(len(shown), 8000)
        self.assertCountEqual(map(tuple, shown), map(tuple, query(self.source, EVENTS)))
