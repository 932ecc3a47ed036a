"""What the tests of the Python package share."""

import pytest

AWKWARD = "<script>x</script> $a_$ =1+1"


@pytest.fixture(autouse=True)
def package_finds_the_command(binary, tmp_path, monkeypatch):
    monkeypatch.setenv("MRAC_COMMAND", str(binary))
    monkeypatch.chdir(tmp_path)
