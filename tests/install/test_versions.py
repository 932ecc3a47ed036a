"""The versions of mrac's parts agree, and libraries that are too old are refused before a build."""

import os
import shutil
import subprocess

import pytest
import yaml

import mrac as package

# Stand-ins for apt on a system that has nothing installed. They only record their calls.
APT = {
    "dpkg-query": "exit 1",
    "dpkg": 'printf "%s\\n" "$2" "$4" | sort -VC && [ "$2" != "$4" ]',
    "sudo": 'exec "$@"',
    "apt-get": 'echo "$1" >> "$CALLS"; [ "$1" != update ] || touch "$LISTS"',
    "apt-cache": '[ ! -e "$LISTS" ] || echo "  Candidate: $CANDIDATE"',
}


def provide(root, folder, candidate, has_lists):
    """The process that installs the packages, and its calls to apt-get."""
    for name, line in APT.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / name).chmod(0o755)
    (folder / "calls").touch()
    if has_lists:
        (folder / "lists").touch()
    environment = {"PATH": f"{folder}:{os.environ['PATH']}", "CANDIDATE": candidate,
                   "CALLS": folder / "calls", "LISTS": folder / "lists"}
    done = subprocess.run(["bash", "-c", "source tools/setup.sh; provide run"], cwd=root,
                          env=environment, capture_output=True, text=True)
    return done, (folder / "calls").read_text().split()


@pytest.mark.parametrize("has_lists, calls", [(True, []), (False, ["update"])])
def test_the_sundials_of_ubuntu_22_04_stops_the_installation(root, tmp_path, has_lists, calls):
    done, made = provide(root, tmp_path, "5.8.0+dfsg-1build1", has_lists)
    assert done.returncode == 1 and made == calls
    assert "5.8.0, and mrac needs 6.4" in done.stderr and "conda env create" in done.stderr


@pytest.mark.parametrize("candidate", ["6.4.1+dfsg1-3", "7.1.1+dfsg1-10"])
def test_the_sundials_of_debian_12_or_13_is_installed(root, tmp_path, candidate):
    done, made = provide(root, tmp_path, candidate, True)
    assert done.returncode == 0 and made == ["update", "install"]


def configure(root, folder, files):
    """Runs meson setup with these headers and pkg-config files ahead of the system's."""
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    search = os.pathsep.join([str(folder), os.environ.get("PKG_CONFIG_PATH", "")])
    return subprocess.run(["meson", "setup", folder / "build", root, f"-Dc_args=-I{folder}",
                           "-Dtests=false", "-Dmpi=disabled"],
                          env={**os.environ, "PKG_CONFIG_PATH": search},
                          capture_output=True, text=True)


def test_meson_refuses_an_old_sundials(root, tmp_path):
    done = configure(root, tmp_path,
                     {"sundials/sundials_config.h": '#define SUNDIALS_VERSION "5.8.0"\n'})
    assert done.returncode != 0 and "SUNDIALS 5.8.0 is too old" in done.stdout


@pytest.mark.parametrize("name", ["nlopt", "yaml-0.1"])
def test_meson_refuses_an_old_library(root, tmp_path, name):
    description = f"Name: {name}\nDescription: old\nVersion: 0.1\n"
    done = configure(root, tmp_path, {f"{name}.pc": description})
    assert done.returncode != 0 and "0.1 but need" in done.stdout


def test_the_library_gets_the_headers_of_mpi_where_sundials_includes_them(root, tmp_path):
    if os.environ.get("CONDA_PREFIX") or not shutil.which("mpicc"):
        pytest.skip("needs the system's MPI")
    header = "#include <mpi.h>\n#include_next <sundials/sundials_types.h>\n"
    done = configure(root, tmp_path, {"sundials/sundials_types.h": header})
    assert done.returncode == 0, done.stdout
    [source] = root.glob("src/**/cvode.c")
    subprocess.run(["ninja", "-C", tmp_path / "build",
                    os.path.relpath(source, tmp_path / "build") + "^"], check=True)


def test_the_module_and_the_conda_recipe_have_the_version_of_the_command(mrac, root):
    recipe = yaml.safe_load((root / "tools/conda/recipe.yaml").read_text())
    version = mrac("--version").stdout.split()[1]
    assert package.__version__ == recipe["package"]["version"] == version
