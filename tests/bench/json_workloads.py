"""Large synthetic JSON traces, in the manner of Chrome and of PyTorch."""

import pathlib
import random
from collections.abc import Callable

SECONDS_MARK = "@@@@@@"  # the digits of a time that differ from round to round


def write_rounds(path: pathlib.Path, size: int, events: list[str]) -> None:
    one_round = "".join(f"{event},\n" for event in events).encode()
    with path.open("wb") as out:
        out.write(b'{"traceEvents":[\n')
        for number in range(-(-size // len(one_round))):
            out.write(one_round.replace(SECONDS_MARK.encode(), b"%d" % (100_000 + number)))
        out.write(b'{"ph":"M","pid":7,"name":"process_name","args":{"name":"app"}}\n]}\n')


def chrome(path: pathlib.Path, size: int) -> None:
    """One short event a line: pairs and complete events on several threads, with thread times."""
    chance = random.Random(3)
    events = []
    for step in range(6_000):
        start = f'{{"pid":7,"tid":{10 + step % 6},"ts":{SECONDS_MARK}'
        names = f'"cat":"toplevel","name":"Task{chance.randrange(300)}::Run"'
        at = step * 150
        if step % 2:
            events.append(f'{start}{at:06},"ph":"X",{names},"dur":97,"tdur":90,"tts":{at // 2},'
                          f'"args":{{"src_file":"base/task/sequence_manager.cc","line":{step}}}}}')
        else:
            events += [f'{start}{at:06},"ph":"B",{names},"tts":{at // 2},"args":{{}}}}',
                       f'{start}{at + 80:06},"ph":"E",{names},"tts":{at // 2 + 70},"args":{{}}}}']
    write_rounds(path, size, events)


def pytorch(path: pathlib.Path, size: int) -> None:
    """Indented complete events at epoch times with three decimals, and nested arguments."""
    chance = random.Random(4)
    events = [
        f'  {{\n    "ph": "X", "cat": "cpu_op", "name": "aten::op_{chance.randrange(200)}", '
        f'"pid": 7, "tid": {10 + step % 2},\n'
        f'    "ts": 1712{SECONDS_MARK}{step * 100:06}.{chance.randrange(1000):03}, '
        f'"dur": {chance.randrange(1, 90)}.{chance.randrange(1000):03},\n'
        f'    "args": {{\n      "External id": {step},"Record function id": 0, '
        f'"Input Dims": [[64, 3, 224], []], "Ev Idx": {step}\n    }}\n  }}'
        for step in range(9_000)
    ]
    write_rounds(path, size, events)


ALL: dict[str, Callable[[pathlib.Path, int], None]] = {"chrome": chrome, "pytorch": pytorch}
