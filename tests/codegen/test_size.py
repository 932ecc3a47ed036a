"""Generated code's flash and stack on a Cortex-M4F, as tools/bench/codegen.py measures them."""
import runpy

import pytest

from generated import STRICT, Generated, require


@pytest.fixture
def measure(mrac, root):
    require("arm-none-eabi-gcc")
    bench = runpy.run_path(str(root / "tools" / "bench" / "codegen.py"))

    def measured(scenario, *options):
        code = Generated(mrac, root / "scenarios" / f"{scenario}.yaml", *options,
                         "--set", "controller.period=0.01", "--set", "simulation.duration=1")
        code.call(*bench["CORTEX"], *STRICT, "-fcallgraph-info=su", "-c", "controller.c")
        return bench["sizes"](code.folder, "controller.o")[0], bench["deepest_stack"](code.folder)
    return measured


@pytest.mark.parametrize("options, flash, stack", [([], 9300, 232), (["--float"], 5056, 152)])
def test_the_quick_start_is_as_small_as_in_release_0_2(measure, options, flash, stack):
    """The limits are that release's under gcc 12.2. Another compiler may need a little more."""
    ours = measure("wing_rock", *options)
    assert ours[0] <= 1.02 * flash and ours[1] <= 1.15 * stack


def test_the_shield_takes_only_the_stack_that_its_plant_needs(measure):
    """Arrays for the largest plant would take 1,920 bytes alone."""
    assert measure("lateral_aircraft")[1] < 1200
