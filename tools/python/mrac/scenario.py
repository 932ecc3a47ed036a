"""Python values as the text of a scenario. JSON is YAML, so no YAML library is needed."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Mapping
from os.path import isfile
from typing import Any

from .command import InputError


def is_system(value: Any) -> bool:
    """Whether it is a state-space model, such as python-control's or SciPy's."""
    return hasattr(value, "A") and hasattr(value, "B")


def matrices(system: Any) -> dict[str, Any]:
    if getattr(system, "dt", None):
        raise InputError("the state-space model is discrete; mrac needs one in continuous time")
    return {"A": system.A, "B": system.B}


def names_file(key: str, value: Any) -> bool:
    if not isinstance(value, str):
        return False
    if key in ("law", "model"):  # a plain word is a shipped name, even if a file has it too
        return value.endswith((".yaml", ".yml")) or not value.isidentifier() and isfile(value)
    return key == "file" or key == "initial" and isfile(value)


def is_symbolic(value: Any) -> bool:
    """Whether it is SymPy's. It cannot be unless the caller has imported SymPy."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, (sympy.Basic, sympy.MatrixBase, sympy.NDimArray))


def is_symbolic_block(key: str, value: Any) -> bool:
    if key.lower() != "equations":
        return False
    parts = [*value, *value.values()] if isinstance(value, Mapping) else value
    return any(map(is_symbolic, parts if isinstance(parts, (list, tuple)) else [parts]))


def from_sympy(value: Any, key: str) -> Any:
    from .symbolic.values import block_of, value_of
    try:
        return block_of(value) if is_symbolic_block(key, value) else value_of(value)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def key_text(name: Any) -> str:
    return str(from_sympy(name, "a key") if is_symbolic(name) else name)


def plain(value: Any, key: str, anchor_files: bool) -> Any:
    key = key.rpartition(".")[2]
    if is_system(value):
        value = matrices(value)
    if is_symbolic(value) or is_symbolic_block(key, value):
        return from_sympy(value, key)
    if isinstance(value, Mapping):
        if is_system(value.get("model")):
            value = {**matrices(value["model"]), **value}
            del value["model"]
        return {key_text(name): plain(item, key_text(name), anchor_files)
                for name, item in value.items()}
    if isinstance(value, os.PathLike) or anchor_files and names_file(key, value):
        return os.path.abspath(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set)):
        return [plain(item, key, anchor_files) for item in value]
    raise InputError(f"{key}: a {type(value).__name__} cannot be part of a scenario; use numbers, "
                     "text, lists, arrays, dicts, SymPy expressions or a state-space model")


def encode(value: Any, key: str = "", *, anchor_files: bool = False) -> str:
    """The value of a dotted key. With `anchor_files`, its files are in the current folder."""
    return json.dumps(plain(value, key, anchor_files), ensure_ascii=False)


def encode_swept(value: Any, key: str, *, anchor_files: bool) -> str:
    """The same, without the quotes that a word does not need and that would show in its label."""
    if isinstance(value, str) and value.isidentifier() and value.lower() != "null":
        return value
    return encode(value, key, anchor_files=anchor_files)
