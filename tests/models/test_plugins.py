"""The examples, built as docs/c-api.md says, against an installed mrac."""
import json
import math
import os
import re
import shutil
import subprocess

import pytest
import yaml

from reference import features
from reference.compare import assert_accurate
from reference.solution import Solution

PLUGINS = ["pendulum", "squareplus", "harmonics"]


def blocks(root, language):
    return re.findall(rf"```{language}\n(.*?)```", (root / "docs/c-api.md").read_text(), re.S)


def compiler(build):
    """A program needs the compiler and the sanitizers of the library that it links."""
    targets = json.loads((build / "meson-info" / "intro-targets.json").read_text())
    used, = (target["target_sources"][0] for target in targets if target["name"] == "run_scenario")
    return " ".join(used["compiler"] + [flag for flag in used["parameters"] if "sanitize" in flag])


@pytest.fixture(scope="module")
def shell(module_mrac, root, build):
    """Runs commands in a copy of examples/, with an installed mrac for pkg-config to find."""
    folder, stage = module_mrac.folder, module_mrac.folder / "installed"
    shutil.copytree(root / "examples", folder, dirs_exist_ok=True)
    shutil.copytree(root / "scenarios", folder / "scenarios")
    subprocess.run(["meson", "install", "--no-rebuild", "-C", build, "--destdir", stage],
                   check=True, capture_output=True)
    description, = stage.rglob("mrac.pc")
    description.write_text(description.read_text().replace("prefix=/", f"prefix={stage}/", 1))
    environment = dict(os.environ, PKG_CONFIG_PATH=str(description.parent),
                       LD_LIBRARY_PATH=str(description.parent.parent),
                       PATH=f"{module_mrac.binary.parent}:{os.environ['PATH']}")

    def run(commands):
        prelude = f'cc() {{ command {compiler(build)} -Wall -Wextra -Werror "$@"; }}\n'
        done = subprocess.run(["sh", "-ec", prelude + commands], cwd=folder, env=environment,
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
    return run


def follow(shell, root, source):
    """Runs the manual's commands that build this source file."""
    block, = (text for text in blocks(root, "console") if source in text)
    return shell("\n".join(re.findall(r"^\$ (.*)", block, re.M)))


@pytest.fixture(scope="module")
def plugins(shell, root):
    follow(shell, root, "pendulum.c")
    return [f"--plugin=./{name}.so" for name in PLUGINS]


def test_the_examples_agree_with_the_reference(module_mrac, plugins, root, monkeypatch):
    scenario = yaml.safe_load((root / "examples" / "pendulum.yaml").read_text())
    scenario["simulation"]["duration"] = 3
    scenario["features"]["harmonics"]["gain"] = 30
    run = module_mrac.run(scenario, *plugins)
    monkeypatch.setitem(features.ACTIVATIONS, "squareplus", lambda z: (z + (z * z + 4)**0.5) / 2)
    scenario["plant"] = {"A": [[0, 1], [0, 0]], "B": [0, 1], "x0": [0.3, 0],
                         "f": "(9.81 + sin(5*t))/2*sin(x1) - 0.2*x2"}
    del scenario["features"]["harmonics"]
    scenario["features"]["expressions"] = {
        "terms": ["sin(x1)", "cos(x1)", "sin(2*x1)", "cos(2*x1)"], "gain": 30}
    assert_accurate(run, Solution(scenario, run).signals["x"])


def test_list_shows_what_plug_ins_add(module_mrac, plugins):
    listing = module_mrac("list", *plugins).stdout
    assert all(name in listing for name in PLUGINS)


def test_a_block_refuses_its_own_key_with_the_line(module_mrac, plugins, root):
    text = (root / "examples" / "pendulum.yaml").read_text().replace("order: 2", "angle: 3")
    line = text[:text.index("angle: 3")].count("\n") + 1
    assert re.search(rf":{line}:\d+: features.harmonics.angle: must be from 1 to 2",
                     module_mrac.refusal("run", text, *plugins))


def build_plugin(shell, source, name):
    shell(f"cc -shared -fPIC {source} -o {name}.so $(pkg-config --cflags mrac) -lm")
    return f"--plugin=./{name}.so"


def test_each_built_in_plant_also_builds_as_a_plug_in(module_mrac, shell, root):
    for path in (root / "models").glob("*.c"):
        if path.stem != "built_in":
            module_mrac.write(path.read_text().replace(f'"{path.stem}"', '"my_copy"'), "copy.c")
            assert "my_copy" in module_mrac("list", build_plugin(shell, "copy.c", "copy")).stdout


@pytest.mark.parametrize("source, complaint", [
    ("const mrac_plugin mrac_plugin_table = {.version = MRAC_PLUGIN_VERSION + 1};", "version"),
    ("int something_else;", "mrac_plugin_table"),
    ('static const mrac_activation_type a = {.name = "a", .help = "a"};'
     "MRAC_EXPORT_ACTIVATION(a);", "apply")], ids=["version", "symbol", "function"])
def test_a_faulty_plug_in_is_refused(module_mrac, shell, wing_rock, source, complaint):
    module_mrac.write(f"#include <mrac/plugin.h>\n{source}\n", "faulty.c")
    option = build_plugin(shell, "faulty.c", "faulty")
    message = module_mrac.refusal("run", wing_rock, option)
    assert "faulty.so" in message and complaint in message


def test_the_c_program_prints_what_the_command_finds(module_mrac, shell, root, wing_rock):
    printed = follow(shell, root, "run_scenario.c")
    run = module_mrac.run(wing_rock, "--set", "adaptation.gain=100", "--seed", 7)
    assert printed == (f"rms error {run['metrics/rms_error']:.6g}\n"
                       f"final x1 {run['signals/x'][-1, 0]:.6g}\n")


@pytest.mark.parametrize("source", ["run_scenario.c", "squareplus.c"])
def test_the_manual_shows_the_example_as_it_is(root, source):
    assert (root / "examples" / source).read_text() in blocks(root, "c")


WEAK_PLANT = """
#include <mrac/plugin.h>
typedef struct { double health; } settings;
static const mrac_key keys[] = {MRAC_PARAMETER(settings, health, 1, "Lambda."), {0}};
static void arrays(const void *given, const mrac_plant_arrays *out) {
    *out->effectiveness = ((const settings *)given)->health;
}
static void F(const void *given, double t, const double *x, const double *u, double *out) {
    (void)given, (void)t;
    *out = *u - *x;
}
static const mrac_plant_type weak = {.name = "weak", .help = "", .states = 1, .inputs = 1,
    .keys = keys, .settings_size = sizeof(settings), .arrays = arrays, .F = F};
MRAC_EXPORT_PLANT(weak);
"""


@pytest.mark.parametrize("equations", [None, "dx/dt = u - x"])
def test_each_seed_has_its_own_effectiveness_in_a_general_plant(mrac, compile_library, equations):
    run = mrac.run({"parameters": {"h": {"uniform": [0.2, 0.8]}},
                    "plant": {"model": "weak", "parameters": {"health": "h"},
                              "equations": equations},
                    "reference": {"error": "x"}, "adaptation": {"equations": "u = 1"},
                    "simulation": {"duration": 1}},
                   "--plugin", compile_library(mrac.write(WEAK_PLANT, "weak.c")))
    assert run["signals/x"][-1] == pytest.approx(run["parameters/h"] * (1 - math.exp(-1)), rel=1e-6)
