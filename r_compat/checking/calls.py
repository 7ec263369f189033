"""A call as one short line, for the head of a report."""

import dataclasses
import reprlib
from collections.abc import Mapping, Sequence, Sized

import pandas as pd

from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.training.rfe.control import RfeControl, rfeControl
from pycaretfolds.training.train.control import TrainControl, trainControl

_MOST_ITEMS = 6
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200


def described_call(name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> str:
    """Spell out settings, but give data by its size."""
    parts = [*map(_described, args), *(f"{key}={_described(kwargs[key])}" for key in kwargs)]
    return f"{name}({', '.join(parts)})"


def _described(value: object) -> str:
    if isinstance(value, TrainControl):
        settings = _changed_settings(value, trainControl())
        settings.pop("method", None)
        return described_call("trainControl", [value.method], settings)
    if isinstance(value, RfeControl):
        return described_call("rfeControl", [], _changed_settings(value, rfeControl()))
    if isinstance(value, Printable | Stream):
        return f"<{type(value).__name__}>"
    if isinstance(value, Mapping) and len(value) <= _MOST_ITEMS:
        return "{" + ", ".join(f"{key!r}: {_described(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple) and len(value) <= _MOST_ITEMS:
        return f"[{', '.join(map(_described, value))}]"
    if len(shape := getattr(value, "shape", ())) == 2:
        return "<{} x {} table>".format(*shape)
    if isinstance(value, Sized) and pd.api.types.is_list_like(value):
        return f"<{len(value)} values>"
    return getattr(value, "__name__", None) or _brief.repr(value)


def _changed_settings(control: TrainControl | RfeControl, usual: object) -> dict[str, object]:
    return {
        field.name: value
        for field in dataclasses.fields(control)
        if _described(value := getattr(control, field.name))
        != _described(getattr(usual, field.name))
    }
