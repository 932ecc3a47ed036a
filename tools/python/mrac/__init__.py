"""Runs the mrac simulator, and reads and plots its results."""

from .command import Error, InputError
from .output import plot, report
from .results import Case, Results, load
from .studies import RunFailed, approx, batch, compare, run

__version__ = "0.1.0"
__all__ = ["Case", "Error", "InputError", "Results", "RunFailed", "approx", "batch", "compare",
           "load", "plot", "report", "run"]
