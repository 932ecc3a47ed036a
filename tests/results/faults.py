"""Fixtures that make writing go wrong, through fault.c."""

import os
import time

import pytest


@pytest.fixture(name="fault")
def fault_fixture(build):
    """An environment for fault.c: fault(7, signal.SIGKILL, log="a") also sets FAULT_LOG=a."""
    def environment(at=0, signal_number=0, **others):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {**os.environ, "LD_PRELOAD": str(build / "tests/results/libfault.so"),
                "FAULT_AT": str(at), "FAULT_SIGNAL": str(int(signal_number)),
                "ASAN_OPTIONS": sanitizer,
                **{f"FAULT_{name.upper()}": str(value) for name, value in others.items()}}
    return environment


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
