"""Python values as the text of a scenario. JSON is YAML, so no YAML library is needed."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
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
    return isinstance(value, str) and (key == "file" or key == "initial" and os.path.isfile(value))


def plain(value: Any, key: str, anchor_files: bool) -> Any:
    if is_system(value):
        value = matrices(value)
    if isinstance(value, Mapping):
        if is_system(value.get("model")):
            value = {**matrices(value["model"]), **value}
            del value["model"]
        return {str(name): plain(item, str(name), anchor_files) for name, item in value.items()}
    if isinstance(value, os.PathLike) or anchor_files and names_file(key, value):
        return os.path.abspath(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set)):
        return [plain(item, key, anchor_files) for item in value]
    raise InputError(f"{key}: a {type(value).__name__} cannot be part of a scenario; use numbers, "
                     "text, lists, arrays, dicts or a state-space model")


def encode(value: Any, key: str = "", *, anchor_files: bool = False) -> str:
    """The value of a dotted key. With `anchor_files`, its files are in the current folder."""
    return json.dumps(plain(value, key.rpartition(".")[2], anchor_files), ensure_ascii=False)


def encode_swept(value: Any, key: str, *, anchor_files: bool) -> str:
    """The same, without the quotes that a word does not need and that would show in its label."""
    if isinstance(value, str) and value.isidentifier() and value.lower() != "null":
        return value
    return encode(value, key, anchor_files=anchor_files)
