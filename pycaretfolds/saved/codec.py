"""The one routine that turns any declared record into JSON and arrays, and the one back.

JSON's null, booleans, numbers, text and lists stand for themselves. Anything else is an object
with one key, which names its kind.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.saved import checks
from pycaretfolds.saved.arrays import DTYPES, ArrayReader, ArrayWriter
from pycaretfolds.saved.kinds import FUNCTIONS, KINDS, function_name, imported, kind_name
from pycaretfolds.saved.left_out import LEFT_OUT, LeftOut
from pycaretfolds.saved.values import VALUE_KINDS

MOST_DEPTH = 60


class UndeclaredError(InputError):
    """A model holds something that a file cannot."""

    def __init__(self, value: object) -> None:
        held = getattr(value, "estimator", value)
        name = getattr(held, "__name__", type(held).__name__)
        super().__init__(
            f"This model depends on {name}, which is not built into pycaretfolds, so a model file "
            "cannot hold it. Save the model with joblib or skops instead."
        )


class Writer:
    """Encodes one model, collecting its `arrays`."""

    def __init__(self) -> None:
        self.arrays = ArrayWriter()

    def encode(self, value: Any) -> Any:
        """Return a value as JSON."""
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            value = value.item()
        if isinstance(value, float):
            return value if math.isfinite(value) else {"number": str(value)}
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, LeftOut):
            return {"left out": None}
        if isinstance(value, np.ndarray) and value.dtype.name in DTYPES:
            return {"array": self.arrays.add(value)}
        if name := kind_name(value):
            return {name: self._record(name, value)}
        if name := function_name(value):
            return {"function": name}
        return self._collection(value)

    def _collection(self, value: Any) -> Any:
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value))}
        if isinstance(value, Mapping):
            return {"mapping": self.encode([list(pair) for pair in value.items()])}
        for name, kind in VALUE_KINDS.items():
            if isinstance(value, kind.instance_of):
                return {name: self.encode(kind.parts(value))}
        raise UndeclaredError(value)

    def _record(self, name: str, value: Any) -> dict[str, Any]:
        kind, stored = KINDS[name], {}
        for field, part in kind.parts(value).items():
            try:
                stored[field] = self.encode(part)
            except UndeclaredError:
                if field not in kind.optional:
                    raise
                stored[field] = self.encode(LEFT_OUT)
        return stored


class Reader:
    """Decodes one model. It builds only declared kinds, and checks those that kernels read."""

    def __init__(self, arrays: bytes) -> None:
        self._arrays = ArrayReader(arrays)
        #: Records that wait for the schema of the model that holds them.
        self._unchecked: list[tuple[str, Any]] = []

    def model(self, stored: Any) -> Any:
        """Return the whole model."""
        model = self._decode(stored, 0)
        checks.require(not self._unchecked, "a fit lies outside any model")
        return model

    def _decode(self, stored: Any, depth: int) -> Any:
        checks.require(depth <= MOST_DEPTH, f"it is nested more than {MOST_DEPTH} levels deep")
        if isinstance(stored, list):
            return [self._decode(item, depth + 1) for item in stored]
        if not isinstance(stored, dict):
            return stored
        ((name, content),) = stored.items()
        if name in KINDS:
            return self._record(name, content, depth)
        if name == "array":
            return self._arrays.read(**content)
        if name == "function" and content in FUNCTIONS:
            return imported(FUNCTIONS[content])
        if name == "left out":
            return LEFT_OUT
        if name == "number":
            return float(content)
        checks.require(
            name in ("tuple", "mapping", *VALUE_KINDS) and isinstance(content, list),
            f"it holds an unknown {name[:40]!r}",
        )
        parts = self._decode(content, depth + 1)
        if name in VALUE_KINDS:
            return VALUE_KINDS[name].build(*parts)
        return tuple(parts) if name == "tuple" else dict(parts)

    def _record(self, name: str, content: dict[str, Any], depth: int) -> Any:
        first = len(self._unchecked)
        parts = {field: self._decode(part, depth + 1) for field, part in content.items()}
        value = KINDS[name].build(parts)
        if name in checks.ALONE:
            checks.ALONE[name](value)
        if name in checks.AGAINST_SCHEMA:
            self._unchecked.append((name, value))
        if "schema" in parts:
            for inner, record in self._unchecked[first:]:
                checks.AGAINST_SCHEMA[inner](record, parts["schema"])
            del self._unchecked[first:]
        return value
