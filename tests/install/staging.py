"""Puts the build under test into a folder of its own, as `meson install` does."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path


def call(*words, **options):
    """The output of a program that must succeed."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600,
                          **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def introspect(build, topic):
    return json.loads((build / "meson-info" / f"intro-{topic}.json").read_text())


def option(build, name):
    return next(item["value"] for item in introspect(build, "buildoptions") if item["name"] == name)


def sanitizers(build):
    """As in -fsanitize=; empty for none. Newer versions of meson give a list."""
    value = option(build, "b_sanitize")
    return (value if isinstance(value, str) else ",".join(value)).replace("none", "")


def compiler(build):
    """A command line whose programs can link to this build's library."""
    flags = [f"-fsanitize={sanitizers(build)}"] if sanitizers(build) else []
    command = next(part["compiler"] for target in introspect(build, "targets")
                   for part in target["target_sources"] if part.get("language") == "c")
    # A cache would look for the compiler on the PATH, where a test may have put this very command.
    program, *words = (word for word in command if not word.endswith("ccache"))
    return shlex.join([shutil.which(program), *words, *flags])


def stage(build, folder):
    """Returns the prefix. The pkg-config file is the only one that has to be told of the move."""
    call("meson", "install", "-C", build, "--no-rebuild", "--destdir", folder)
    prefix = folder / Path(option(build, "prefix")).relative_to("/")
    [description] = prefix.rglob("mrac.pc")
    description.write_text(re.sub("(?m)^prefix=.*", f"prefix={prefix}", description.read_text()))
    return prefix


def with_pkg_config(prefix):
    [description] = prefix.rglob("mrac.pc")
    return {**os.environ, "PKG_CONFIG_PATH": str(description.parent)}
