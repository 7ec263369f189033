"""The functions of `scipy.special`, which is slow to import, on first use."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # tools that inspect modules ask for these
        raise AttributeError(name)
    return globals().setdefault(name, getattr(importlib.import_module("scipy.special"), name))
