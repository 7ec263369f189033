"""A recorded call's arguments: as values for our function, and as Python's source text."""

import functools
import inspect
import json
import keyword
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.models.registry import METHODS as MODELS
from pycaretfolds.models.registry import model_class
from r_compat.auditing.r_values import python_value, single
from r_compat.auditing.watched import METHODS, NUMPY_FUNCTIONS, PUBLIC_NAMES, python_name


class Sources(Protocol):
    """Where the arguments that are not written out come from."""

    def data(self, number: int) -> Any: ...
    def file(self, number: int, path: str) -> str: ...
    def result(self, number: int) -> Any: ...


@dataclass(frozen=True)
class Argument:
    """`name` is Python's, and `is_named` says whether it is passed by it.

    `kind` and `details` are as R/arguments.R describes them. A list or a call has `items`.
    """

    name: str
    is_named: bool
    kind: str
    details: dict[str, RValue]
    items: tuple["Argument", ...] = ()
    takes_dict: bool = True

    @property
    def literal(self) -> Any:
        """The value of a short vector, a formula or a function's name."""
        if self.kind == "function":
            return single(self.details["name"])
        value = self.details["value"]
        if value.type == "NULL":
            return None
        items = [_plain(item) for item in value.content.tolist()]
        names = value.attribute("names")
        if self.takes_dict and names and all(names) and len(set(names)) == len(names):
            return dict(zip(names, items, strict=True))
        is_single = len(items) == 1 and (isinstance(items[0], str) or self.name not in _VECTORS)
        return items[0] if is_single else items

    def value(self, sources: Sources) -> Any:
        number = single(self.details.get("number"))
        match self.kind:
            case "literal":
                return self.literal
            case "function":
                return _function(self.literal)[1]
            case "data":
                return _as_argument(sources.data(number), self.takes_dict)
            case "file":
                return sources.file(number, single(self.details["path"]))
            case "result":
                result = sources.result(single(self.details["call"]))
                return _part(result, single(self.details.get("part")))
            case "made":
                return Invocation(self.maker, self.items).run(sources)
        values = [item.value(sources) for item in self.items]
        return dict(zip(self._keys, values, strict=True)) if self._keys else values

    @property
    def maker(self) -> str:
        return python_name(single(self.details["name"]))

    @property
    def _keys(self) -> list[str]:
        return self.details["items"].attribute("names")

    def walk(self) -> Iterator["Argument"]:
        yield self
        for item in self.items:
            yield from item.walk()

    def source(self, style: "Style", path: str) -> str:
        """Write it as Python. Text from the script appears only inside string literals."""
        if (reference := style.reference(self, path)) is not None:
            return reference
        if self.kind == "literal":
            return literal_source(self.literal)
        if self.kind == "function":
            return _function(self.literal)[0].format(package=style.package)
        if self.kind == "made":
            return Invocation(self.maker, self.items).source(style, f"{path}.")
        items = [item.source(style, f"{path}.{item.name}") for item in self.items]
        if not self._keys:
            return f"[{', '.join(items)}]"
        pairs = (f"{literal_source(k)}: {v}" for k, v in zip(self._keys, items, strict=True))
        return f"{{{', '.join(pairs)}}}"


#: Vectors of one element that would mean something else as a single value.
_VECTORS = ("subset", "indexFinal", "pred", "obs")


@dataclass(frozen=True)
class Style:
    """`reference` gives the source of an argument that is not written out, or else None."""

    package: str
    reference: Callable[[Argument, str], str | None]


@dataclass(frozen=True)
class Invocation:
    """One call of a function of pycaretfolds."""

    function: str
    arguments: Sequence[Argument]

    @classmethod
    def of(cls, function: str, described: RValue, leads: bool = False) -> "Invocation":
        """Match R's arguments to ours. The first goes by position if it `leads` in R too."""
        parameters = _parameters(function)
        given = described.attribute("names") or [""] * len(described.content)
        names = [] if function == "expand_grid" else list(parameters)
        names += _options_of_method(described) if function == "train" else []
        has_unnamed = "" in given[1:]
        arguments = []
        for at, (r_name, details) in enumerate(zip(given, described.content, strict=True)):
            name = _our_name(r_name, names)
            # After a formula, an unnamed argument follows `data` as it does in R.
            is_first = (at == 0 and leads) or (at == 1 and name == "data" and has_unnamed)
            annotation = str(getattr(parameters.get(name), "annotation", "Mapping"))
            takes_dict = not is_first and bool(re.search("Mapping|dict|Weights|Prior", annotation))
            is_named = bool(name) and not is_first
            arguments.append(_argument(name or f"arg{at + 1}", is_named, details, takes_dict))
        return cls(function, sorted(arguments, key=lambda argument: argument.is_named))

    def run(self, sources: Sources) -> Any:
        args = [one.value(sources) for one in self.arguments if not one.is_named]
        kwargs = {one.name: one.value(sources) for one in self.arguments if one.is_named}
        owner = args.pop(0) if self.function in METHODS else pycaretfolds
        if not hasattr(owner, self.function):
            raise InputError(f"pycaretfolds has no {self.function} for this.")
        return getattr(owner, self.function)(*args, **kwargs)

    def walk(self) -> Iterator[Argument]:
        for argument in self.arguments:
            yield from argument.walk()

    def source(self, style: Style, path: str = "") -> str:
        start, parts = self.source_parts(style, path)
        return f"{start}({', '.join(parts)})"

    def source_parts(self, style: Style, path: str = "") -> tuple[str, list[str]]:
        """Return what is called, and each argument."""
        parameters, parts = _parameters(self.function), []
        for one in self.arguments:
            text = one.source(style, path + one.name)
            if one.is_named and (one.name in parameters or _is_plain_name(one.name)):
                text = f"{one.name}={text}"
            elif one.is_named:
                text = f"**{{{literal_source(one.name)}: {text}}}"
            parts.append(text)
        owner = f"{parts.pop(0)}." if self.function in METHODS else style.package
        return owner + self.function, parts


def _argument(name: str, is_named: bool, described: RValue, takes_dict: bool) -> Argument:
    details = described.items()
    kind, items = single(details["kind"]), tuple[Argument, ...]()
    if kind == "made":
        maker = python_name(single(details["name"]))
        items = tuple(Invocation.of(maker, details["items"]).arguments)
    elif kind == "list":
        listed = enumerate(details["items"].content, 1)
        items = tuple(_argument(f"item{at}", False, item, True) for at, item in listed)
    return Argument(name, is_named, kind, details, items, takes_dict)


@functools.cache
def _parameters(function: str) -> dict[str, inspect.Parameter]:
    """Return those that have names of their own."""
    if function not in PUBLIC_NAMES:
        return {}
    found = inspect.signature(getattr(pycaretfolds, function)).parameters.values()
    return {one.name: one for one in found if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}


def _options_of_method(described: RValue) -> list[str]:
    """List what `train`'s `method` takes."""
    details = described.items().get("method")
    method = "rf" if details is None else single(details.items().get("value"))
    return model_class(method).options() if method in MODELS else []


def _our_name(r_name: str, parameters: Collection[str]) -> str:
    """As in R, the start of a name will do. An argument of a grid keeps no leading dot."""
    name = python_name(r_name.lstrip("."))
    name += "_" if keyword.iskeyword(name) else ""
    longer = list({known for known in parameters if known.startswith(name)})
    return longer[0] if len(name) > 1 and len(longer) == 1 else name


def _is_plain_name(name: str) -> bool:
    return (
        name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and "__" not in name
    )


def _plain(item: Any) -> Any:
    """R writes 10 for a count and for a number alike."""
    return (
        int(item) if isinstance(item, float) and item.is_integer() and abs(item) < 2**31 else item
    )


def _function(name: str) -> tuple[str, Any]:
    """Return the source and the value of a function that was an argument."""
    if name in NUMPY_FUNCTIONS:
        return f"np.{name}", getattr(np, name)
    if python_name(name) in PUBLIC_NAMES:
        return "{package}" + python_name(name), getattr(pycaretfolds, python_name(name))
    return literal_source(name), name  # such as na.omit


def _part(result: Any, name: str | None) -> Any:
    if name is not None and not hasattr(result, python_name(name)):
        raise InputError(f"pycaretfolds' result has no part {name!r}.")
    return result if name is None else getattr(result, python_name(name))


def _as_argument(value: Any, takes_dict: bool) -> Any:
    """R pairs vectors by position, whatever their names."""
    if isinstance(value, pd.Series) and takes_dict and value.index.inferred_type == "string":
        return value
    if isinstance(value, pd.Series):
        return value.reset_index(drop=True)
    return pd.Series(value) if getattr(value, "ndim", 0) == 1 else value


def literal_source(value: Any) -> str:
    """Write a value so that Python reads it back, and reads nothing else."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
    if isinstance(value, list):
        return f"[{', '.join(map(literal_source, value))}]"
    if isinstance(value, dict):
        pairs = (f"{literal_source(key)}: {literal_source(value[key])}" for key in value)
        return f"{{{', '.join(pairs)}}}"
    return (
        f'float("{value}")'
        if isinstance(value, float) and not math.isfinite(value)
        else repr(value)
    )


def _as_in_script(argument: Argument, path: str) -> str | None:
    if argument.kind == "file":
        return literal_source(single(argument.details["path"]))
    label = python_value(argument.details["label"])
    is_vector = argument.kind == "literal" and isinstance(argument.literal, list | dict)
    if argument.kind not in ("data", "result") and not (is_vector and label is not None):
        return None
    variable, *part = [argument.name] if label is None else label
    name = re.sub(r"\W", "_", variable, flags=re.ASCII)
    name = name if _is_plain_name(name) and name != "_" else re.sub(r"\W", "_", argument.name)
    name += "_" if name in PUBLIC_NAMES else ""  # a table is often called train
    if part and "part" in argument.details and _is_plain_name(python_name(part[0])):
        return f"{name}.{python_name(part[0])}"
    return f"{name}[{literal_source(part[0])}]" if part else name


#: For users to read: with the script's own names for its variables.
SHOWN = Style("", _as_in_script)
