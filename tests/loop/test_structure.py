"""The folders of src/ form layers, in the order in which src/meson.build lists them."""
import graphlib
import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def layers(root):
    return re.findall(r"^subdir\('(\w+)'\)", (root / "src/meson.build").read_text(), re.M)


@pytest.fixture(scope="module")
def calls(root, build):
    """For each source file, the files that define the symbols it uses."""
    objects, = (build / "src").glob("libmrac.so*.p")
    names = [source.relative_to(root / "src").as_posix() for source in (root / "src").rglob("*.c")]
    compiled = {name: objects / (name.replace("/", "_") + ".o") for name in names}
    # A file that is built once for each instruction set has its objects elsewhere.
    compiled = {name: path for name, path in compiled.items() if path.exists()}
    listings = subprocess.check_output(["nm", "-g", *compiled.values()], text=True).split(".o:\n")
    defined, used = {}, {}
    for name, listing in zip(compiled, listings[1:], strict=True):
        symbols = re.findall(r" (\w) (mrac_\w+)$", listing, re.M)
        used[name] = {symbol for kind, symbol in symbols if kind == "U"}
        defined.update({symbol: name for kind, symbol in symbols if kind != "U"})
    return {name: {defined[symbol] for symbol in symbols if symbol in defined}
            for name, symbols in used.items()}


def test_no_folder_uses_a_later_one(root, layers, calls):
    uses = {(name, other) for name, others in calls.items() for other in others}
    for source in (root / "src").rglob("*.[ch]"):
        uses |= {(source.relative_to(root / "src").as_posix(), header)
                 for header in re.findall(r'#include "(\w+/.*)"', source.read_text())}
    assert len(uses) > 300

    def layer(path):
        return layers.index(path.split("/")[0])
    assert sorted(pair for pair in uses if layer(pair[1]) > layer(pair[0])) == []


def test_the_integrator_knows_nothing_of_control(calls):
    used = {other.split("/")[0] for name, others in calls.items() for other in others
            if name.startswith("ode/")}
    assert used == {"base", "simd", "ode"}


def test_the_files_of_the_reader_form_no_circle(calls):
    reader = {name: others for name, others in calls.items() if name.startswith("scenario/")}
    assert len(list(graphlib.TopologicalSorter(reader).static_order())) > 10


def test_the_files_of_the_analysis_neither_call_nor_include_each_other_in_a_circle(root, calls):
    """A source file and its header count as one."""
    uses = {}
    for source in (root / "src/analysis").glob("*.[ch]"):
        others = re.findall(r'#include "(analysis/.*)"', source.read_text())
        others += calls.get(f"analysis/{source.name}", [])
        own = f"analysis/{source.stem}"
        uses.setdefault(own, set()).update({other[:-2] for other in others} - {own})
    assert "analysis/summary" in uses["analysis/comparison"]
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 15


def test_the_folders_of_the_loop_include_each_other_in_the_order_of_a_run(root):
    """The case holds the criteria, which it reads with the scenario."""
    order = ["case", "shield", "draw", "system", "metrics", "run", "abreast"]
    backwards = {(folder, header)
                 for index, folder in enumerate(order)
                 for source in (root / "src/loop" / folder).glob("*.[ch]")
                 for header in re.findall(r'#include "loop/(.*)"', source.read_text())
                 if header.split("/")[0] not in order[:index + 1]}
    assert backwards == {("case", "metrics/criteria.h")}
