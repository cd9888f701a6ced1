"""A large synthetic recording, as `perf record -g; perf script` prints it."""

import pathlib
import random

SECONDS_MARK = "@@@@@@"  # the digits of a time that differ from round to round
MODULES = ["/usr/lib/x86_64-linux-gnu/libc.so.6", "/opt/server/bin/server", "[kernel.kallsyms]"]


def perf_script(path: pathlib.Path, size: int) -> None:
    """Random walks down a call graph of 3,000 functions, which give some 16,000 distinct stacks."""
    chance = random.Random(5)
    callees = [chance.sample(range(3_000), 4) for _ in range(3_000)]

    def frame(function: int, offset: int) -> str:
        scope = f"server::Worker{function % 40}::handle" if function % 2 else "do"
        address = 0x7f3000 + 512 * function + offset
        return f"\t{address:16x} {scope}_{function}+{offset:#x} ({MODULES[function % 3]})\n"

    samples = []
    for step in range(30_000):
        function, frames = step % 2, []
        for _ in range(chance.randrange(4, 28)):
            site = chance.choices(range(4), (88, 8, 3, 1))[0]
            frames.append(frame(function, 16 + 32 * site))
            function = callees[function][site]
        frames.append(frame(function, chance.randrange(200)))
        samples.append(f"worker {4100 + step % 8:7} [{step % 8:03}] {SECONDS_MARK}.{step * 33:06}:"
                       f"     250000 cpu-clock:pppH: \n{''.join(reversed(frames))}\n")
    one_round = "".join(samples).encode()
    with path.open("wb") as out:
        for number in range(max(1, round(size / len(one_round)))):
            out.write(one_round.replace(SECONDS_MARK.encode(), b"%d" % (100_000 + number)))
