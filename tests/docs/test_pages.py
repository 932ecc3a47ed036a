"""Runs the code blocks of README.md and docs/: each page in order, in a folder of its own.

  sh, console  run by bash, with an installed mrac on the PATH (in console, the lines after "$ ")
  python       run in one namespace for the page
  yaml         a whole scenario, or a fragment that starts with "# add to scenarios/NAME.yaml"
  c            compiled
  matlab       the arrays that it reads must exist
  text         output; or a long study, whose mrac commands are run with few seeds and trials
  json         output

In blocks of every kind, and in the scenarios' comments, each mrac command and option must exist.
"""

import os
import re
import shutil
from functools import lru_cache
from pathlib import Path

import h5py
import pytest
import yaml
from conftest import ROOT
from install.staging import call, compiler, stage, with_pkg_config

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]

# The programs that do nothing here, and why. The rest of their block still runs.
NOT_RUN = {
    "sudo": "needs root",
    "apt-get": "needs root and the network",
    "conda": "needs the network",
    "git": "needs the network; tests/install clones and builds",
    "meson": "tests/install builds and installs",
    "ninja": "tests/install builds and installs",
    "pip": "would change the user's Python; tests/install installs the wheel",
    "sbatch": "needs a cluster",
    "srun": "needs a cluster",
}


def blocks(page):
    return re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```$", page.read_text(encoding="utf-8"))


def stand_in_for_tools(folder):
    """Those scripts run this test or take minutes. Empty copies still catch a wrong name."""
    for path in [*ROOT.glob("tools/**/*"), *ROOT.glob(".ci/*")]:
        if path.is_file():
            copy = folder / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch(path.stat().st_mode)


@pytest.fixture(scope="module")
def environment(build, tmp_path_factory):
    prefix = stage(build, tmp_path_factory.mktemp("prefix"))
    scripts = {**dict.fromkeys(NOT_RUN, ":"), "cc": f'exec {compiler(build)} "$@"'}
    for name, line in scripts.items():
        (prefix / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
        (prefix / "bin" / name).chmod(0o755)
    return {**with_pkg_config(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}


class Reader:
    """Does with each kind of block what a reader would."""

    def __init__(self, environment):
        self.environment, self.namespace = environment, {}

    def sh(self, text):
        call("bash", "-euo", "pipefail", "-c", text, env=self.environment)

    def console(self, text):
        self.sh("\n".join(re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", text)))

    def text(self, text):
        for line in re.findall(r"(?m)^(?:exec |mpirun -n \d+ )?mrac(?:-mpi)? (.*)",
                               text.replace("\\\n", " ")):
            line = re.sub(r"--seeds \d+", "--seeds 2", re.sub(r"--trials \d+", "", line))
            trials = "--trials 1" if "--tune" in line else ""
            # So short a search may find no eligible setting, which is status 3.
            self.sh(f"SLURM_ARRAY_TASK_ID=0; mrac {line} {trials} || [ $? = 3 ]")

    def python(self, text):
        exec(text, self.namespace)

    def yaml(self, text):
        base = re.match(r"# add to (\S+)", text)
        if base:
            own = yaml.safe_load(text)
            text += yaml.safe_dump({key: value for key, value in
                                    yaml.safe_load(Path(base[1]).read_text()).items()
                                    if key not in own})
        Path("scenarios/block.yaml").write_text(text, encoding="utf-8")
        command = "run" if "simulation" in yaml.safe_load(text) else "approx"
        self.sh(f"mrac {command} scenarios/block.yaml")

    def c(self, text):
        Path("block.c").write_text(text, encoding="utf-8")
        self.sh("cc -fsyntax-only block.c $(pkg-config --cflags mrac)")

    def matlab(self, text):
        for name, path, attribute in re.findall(r"h5read\w*\('(.+?)', '(.+?)'(?:, '(.+?)')?", text):
            with h5py.File(name, "r") as file:
                assert path in file and (not attribute or attribute in file[path].attrs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs(page, environment, binary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MRAC_COMMAND", str(binary))
    shutil.copytree(ROOT / "scenarios", "scenarios")
    shutil.copytree(ROOT / "examples", "examples")
    if "examples/" in page.read_text(encoding="utf-8"):
        shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    stand_in_for_tools(tmp_path)
    Path("build/tools/cli").mkdir(parents=True)
    Path("build/tools/cli/mrac").symlink_to(binary)
    reader = Reader(environment)
    for kind, text in blocks(page):
        if kind != "json":
            assert hasattr(reader, kind), f"a block of the kind {kind!r} would go unchecked"
            getattr(reader, kind)(text)


@lru_cache
def options_of(binary, command):
    return set(re.findall(r"--[\w-]+", call(binary, command, "--help")))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md",
                                  *sorted(ROOT.glob("scenarios/*.yaml"))],
                         ids=lambda page: page.name)
def test_commands_options_and_links_exist(page, binary):
    whole = page.read_text(encoding="utf-8")
    for text in [text for _, text in blocks(page)] if page.suffix == ".md" else [whole]:
        lines = text.replace("\\\n", " ")
        for command, rest in re.findall(r"\bmrac(?:-mpi)? ([a-z]+) (\S+\.(?:yaml|h5).*)", lines):
            assert set(re.findall(r"--[\w-]+", rest)) <= options_of(binary, command), rest
    for link, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", whole):
        target = page.parent / link if link else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (link, anchor)


def test_each_page_that_the_source_names_exists():
    for folder in ("examples", "include", "models", "scenarios", "src", "tests", "tools"):
        for path in filter(Path.is_file, (ROOT / folder).rglob("*")):
            if path.suffix != ".pyc":
                for name in re.findall(rb"\bdocs/[\w-]+\.md", path.read_bytes()):
                    assert (ROOT / name.decode()).exists(), path


def test_the_manual_stays_short():
    """keys.md is generated from the source, so its words do not count."""
    pages = list(ROOT.glob("docs/*.md"))
    assert len(pages) <= 17
    assert sum(len(page.read_text().split()) for page in pages if page.name != "keys.md") <= 30000
