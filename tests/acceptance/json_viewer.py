"""Shows a Chrome JSON trace by the rules of Perfetto v58's importer."""

import re
from collections import defaultdict
from decimal import Decimal

import strict_json
from strict_json import JsonObject, nanoseconds
from timeline import MAX_DEPTH, OPEN, Args, Log, Slice, Switch, Thread, Timeline

EXACT_TIME_LIMIT = 2**51
FTRACE_LINE = re.compile(r".*\[(?P<cpu>\d+)\] .*?(?P<seconds>\d+\.\d{9}): (?P<what>\w+): (.*)")
FTRACE_FIELD = re.compile(r"(\w+)=(?!=)(\S*)")


def tie_rank(event: JsonObject) -> tuple[int, int]:
    """Once a file has an X, equal times are ordered: each E, then X longest first, the rest."""
    if event["ph"] == "X":
        return 1, -nanoseconds(event["dur"])
    return (0 if event["ph"] == "E" else 2), 0


def args_of(event: JsonObject) -> Args:
    """Arrays are flattened, as in Perfetto."""
    args: Args = {}
    for key, value in event.get("args", {}).items():
        if isinstance(value, list):
            args |= {f"{key}[{index}]": element for index, element in enumerate(value)}
        else:
            args[key] = float(value) if isinstance(value, Decimal) else value
    return args


class Viewer:
    def __init__(self, document: JsonObject) -> None:
        self._document = document
        self._offset = strict_json.time_offset(document)
        self._shown = Timeline()
        self._stacks: dict[object, list[Slice]] = defaultdict(list)
        self._flows: dict[object, Slice] = {}
        self._running_tids: dict[int, int] = {}

    def view(self) -> Timeline:
        events = self._document["traceEvents"]
        timed = [event for event in events if event["ph"] != "M"]
        if any(event["ph"] == "X" for event in timed):
            timed.sort(key=tie_rank)
        for event in sorted(timed, key=lambda event: nanoseconds(event["ts"])):
            self._draw(event)
        for event in events:
            if event["ph"] == "M":
                self._read_name(event)
        self._read_ftrace(self._document.get("systemTraceEvents", ""))
        if "baseTimeNanoseconds" in self._document:
            base = int(self._document["baseTimeNanoseconds"])
            self._shown.wall_time_of_zero = base - self._offset
        return self._shown

    def _read_name(self, event: JsonObject) -> None:
        shown, args = self._shown, event["args"]
        if event["name"] == "process_name":
            shown.process_names[event["pid"]] = args["name"]
            shown.process_notes[event["pid"]] = str(args.get("original_pid", ""))
        elif event["name"] == "thread_name":
            thread = Thread(event["pid"], event["tid"])
            shown.thread_names[thread] = args["name"]
            shown.thread_notes[thread] = str(args.get("original_tid", ""))

    def _read_ftrace(self, text: str) -> None:
        lines = [line for line in text.split("\n")
                 if line and not line.startswith("#") and "trace_event_clock_sync" not in line]
        matches = [match for line in lines if (match := FTRACE_LINE.fullmatch(line))]
        if len(matches) != len(lines):
            self._shown.add_error("systrace_parse_failure")
        for match in sorted(matches, key=lambda match: Decimal(match["seconds"])):
            time = int(match["seconds"].replace(".", "")) + self._offset
            fields = dict(FTRACE_FIELD.findall(match[4]))
            if match["what"] == "sched_switch":
                self._switch(time, int(match["cpu"]), fields)
            else:
                self._shown.wakeups.append((Thread(None, int(fields["pid"])), time))

    def _switch(self, time: int, cpu: int, fields: dict[str, str]) -> None:
        previous, tid = int(fields["prev_pid"]), int(fields["next_pid"])
        if self._running_tids.get(cpu, previous) != previous:
            self._shown.add_error("mismatched_sched_switch_tids")
        self._running_tids[cpu] = tid
        self._shown.switches.append(Switch(time, cpu, Thread(None, tid) if tid else None))

    def _slice_of(self, event: JsonObject) -> Slice:
        time = nanoseconds(event["ts"])
        if not 0 <= time < EXACT_TIME_LIMIT:
            self._shown.add_error("a time is negative, or too large to be exact")
        thread = Thread(event.get("pid"), event.get("tid", 0))
        item = Slice(thread, time + self._offset, nanoseconds(event.get("dur", 0)),
                     event.get("name", ""), event.get("cat", ""), args_of(event), row=thread)
        if event["ph"] in "bne":
            item.thread, item.row = None, (item.category, str(event.get("id") or event.get("id2")))
        elif event.get("s", "t") != "t":
            item.thread, item.row = None, event["s"]
        return item

    def _draw(self, event: JsonObject) -> None:
        item = self._slice_of(event)
        stack = self._stacks[item.row]
        # A flow event at the very end of an X still finds it on the stack.
        last_gone = item.start - 1 if event["ph"] in "stf" else item.start
        while stack and stack[-1].end <= last_gone:
            stack.pop()
        match event["ph"]:
            case "i" if item.name == "log" and item.thread and "message" in item.args:
                self._shown.logs.append(Log(item.thread, item.start, event["args"]["message"]))
            case "B" | "b":
                item.duration = OPEN
                self._push(item, stack)
            case "X" | "i" | "n":
                self._push(item, stack)
            case "E" | "e":
                self._close(item, stack)
            case "C":
                for key, value in event["args"].items():
                    series = (event["pid"], item.name, event.get("id"), key)
                    self._shown.add_point(series, (f"{item.name} {key}",), item.start, float(value))
            case "s" | "t" | "f":
                self._link(event, stack)
            case _:
                self._shown.add_error(f"phase {event['ph']} is ignored")

    def _push(self, item: Slice, stack: list[Slice]) -> None:
        item.depth = len(stack)
        if item.depth >= MAX_DEPTH:
            self._shown.add_error("slice_max_depth_exceeded")
        stack.append(item)
        self._shown.slices.append(item)

    @staticmethod
    def _close(end: Slice, stack: list[Slice]) -> None:
        for item in reversed(stack):
            is_match = end.name in ("", item.name) and end.category in ("", item.category)
            if item.duration == OPEN and is_match:
                item.duration = end.start - item.start
                item.args.update(end.args)
                stack.remove(item)
                return

    def _link(self, event: JsonObject, stack: list[Slice]) -> None:
        flow = (event["id"], event.get("cat"), event.get("name"))
        if event["ph"] == "f" and event.get("bp") != "e":
            self._shown.add_error("a flow's end binds to the next slice, not the enclosing one")
        elif not stack:
            self._shown.add_error("flow_no_enclosing_slice")
        elif (event["ph"] == "s") == (flow in self._flows):
            self._shown.add_error("a flow starts twice, or never")
        else:
            if event["ph"] != "s":
                self._shown.arrows.append((self._flows[flow], stack[-1]))
            self._flows[flow] = stack[-1]


def view(data: bytes) -> Timeline:
    return Viewer(strict_json.parse(data)).view()
