#!/usr/bin/python3
"""The quick start's controller as C: its flash and RAM on a Cortex-M4, and a step's time here.

It needs Debian's gcc-arm-none-eabi and libnewlib-arm-none-eabi.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MRAC = ROOT / os.environ.get("MRAC_BUILD", "build") / "tools" / "cli" / "mrac"
CORTEX = ["arm-none-eabi-gcc", "-std=c99", "-Os", "-mcpu=cortex-m4", "-mfloat-abi=hard",
          "-mfpu=fpv4-sp-d16"]

# With no start-up code, so that only the controller and what it needs of the libraries count.
FIRMWARE = """#include "controller.h"
controller_state state;
"""

# The least time, of several replays of the recorded run.
TIMER = """#define main test
#include "controller_test.c"
#undef main
#include <time.h>
int main(void) {
    static controller_state state;
    double least = INFINITY;
    for (int repeat = 0; repeat < 50; repeat++) {
        REAL u[CONTROLLER_INPUTS];
        clock_t start = clock();
        controller_init(&state);
        for (size_t k = 0; k < ticks; k++)
            replay(&state, &recorded[k], u);
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC / (double)ticks);
    }
    printf("%g\\n", least);
    return test();
}
"""


def call(folder: Path, *words: str | Path) -> str:
    return subprocess.check_output(words, cwd=folder, text=True)


def sizes(folder: Path, file: str) -> tuple[int, int]:
    """Bytes of flash and of RAM."""
    text, data, zeroed = map(int, call(folder, "arm-none-eabi-size", file).split()[6:9])
    return text + data, data + zeroed


def deepest_stack(folder: Path) -> int:
    """Along the calls within controller.c, from gcc's call graph."""
    graph = (folder / "controller.ci").read_text()
    own = {name: int(size) for name, size in re.findall(r'title: "(\S+)".*?(\d+) bytes', graph)}
    calls = re.findall(r'sourcename: "(\S+)" targetname: "(\S+)"', graph)

    def below(name: str) -> int:
        return own.get(name, 0) + max((below(to) for by, to in calls if by == name), default=0)
    return below("controller_step")


def measure(folder: Path, precision: str) -> str:
    call(folder, MRAC, "codegen", ROOT / "scenarios" / "wing_rock.yaml", "--force", "--set",
         "controller.period=0.01", *(["--float"] if precision == "float" else []))
    (folder / "firmware.c").write_text(FIRMWARE)
    (folder / "timer.c").write_text(TIMER)
    call(folder, *CORTEX, "-fcallgraph-info=su", "-c", "controller.c")
    call(folder, *CORTEX, "--specs=nano.specs", "-nostartfiles", "-Wl,-e,controller_step",
         "firmware.c", "controller.o", "-o", "firmware.elf", "-lm")
    call(folder, "gcc", "-O2", f"-DREAL={precision}", "controller.c", "timer.c", "-lm")
    printed = call(folder, "./a.out")
    error, size = map(float, re.findall(r"largest \w+ ([^\s,]+)", printed))
    flash, ram = sizes(folder, "firmware.elf")
    return (f"| `{precision}` | {sizes(folder, 'controller.o')[0]:,} | {flash:,} | {ram:,} | "
            f"{deepest_stack(folder)} | {float(printed.split()[0]) * 1e6:.1f} µs | "
            f"{error / size:.0e} |")


def main() -> None:
    print("| | Flash | With libraries | RAM | Stack | One step | Error in u |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for precision in ("double", "float"):
            print(measure(Path(folder), precision))


if __name__ == "__main__":
    main()
