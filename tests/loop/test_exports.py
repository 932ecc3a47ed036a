"""What the shared library takes from, and gives to, the program that links it."""
import re
import subprocess


def symbols(build, which):
    listing = subprocess.check_output(["nm", "-D", which, build / "src" / "libmrac.so"], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def test_exports_are_the_names_in_the_public_headers(build, root):
    headers = "".join(path.read_text() for path in (root / "include" / "mrac").glob("*.h"))
    exported = {name for name in symbols(build, "--defined-only") if "asan" not in name}
    assert "mrac_run" in exported
    assert exported <= set(re.findall(r"\bmrac_\w+", headers))


def test_the_library_never_prints_exits_or_takes_a_signal(build):
    forbidden = {"printf", "__printf_chk", "puts", "putchar", "perror", "stdout", "stderr", "exit",
                 "_exit", "abort", "signal", "sigaction"}
    assert not symbols(build, "--undefined-only") & forbidden
