"""Talks to the program that tests/equations/driver.c builds."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np


class Driver:
    def __init__(self, build, **options):
        self.process = subprocess.Popen([build / "tests/equations/equations_driver"], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def ask(self, text, points):
        """The line that answers a block, for x [points, rows, columns]."""
        count, rows, columns = points.shape
        numbers = " ".join(map(repr, points.transpose(0, 2, 1).ravel().tolist()))
        self.process.stdin.write(
            f"{rows} {columns} {count} {len(text.encode())}\n{text}{numbers}\n")
        self.process.stdin.flush()
        return self.process.stdout.readline()

    def __call__(self, text, points=np.zeros((1, 1, 1))):
        """y [points, rows, columns], its Jacobians by columns, and the box of the first two."""
        line = self.ask(text, points)
        assert line.startswith("{"), f"{text}: {line}"
        answer = json.loads(line)
        rows, columns = answer["shape"]
        count, size = len(points), rows * columns
        box = np.reshape(answer["box"], (columns, rows, 3)).T
        jacobians = answer.get("jacobians")
        return SimpleNamespace(
            values=np.reshape(answer["values"], (count, columns, rows)).transpose(0, 2, 1),
            jacobians=jacobians and np.reshape(jacobians, (count, -1, size)).transpose(0, 2, 1),
            low=box[0], high=box[1], maybe_nan=box[2] == 1)

    def refusal(self, text, shape=(2, 1)):
        line = self.ask(text, np.zeros((1, *shape)))
        assert line and not line.startswith("{"), text
        return line
