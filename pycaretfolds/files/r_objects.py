"""R's own files, through rdata's parser and writer, as vectors and lists with attributes.

rdata's converters drop attributes and dates, and stop at any function saved beside a table.
"""

import gzip
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import parsing

_ADVICE = "If it holds a fitted model, save just the table or the folds with saveRDS."


@dataclass(frozen=True)
class RValue:
    """An array (masked where integers or logicals are NA), a list of RValues, or else None."""

    content: Any
    attributes: Mapping[str, "RValue"] = field(default_factory=dict)

    @classmethod
    def texts(cls, *texts: str) -> "RValue":
        return cls(np.array(texts, object))

    def attribute(self, name: str) -> list[Any]:
        """Return the values of an attribute that is a vector, or none."""
        content = self.attributes[name].content if name in self.attributes else None
        return content.tolist() if isinstance(content, np.ndarray) else []

    def items(self) -> dict[str, "RValue"]:
        """Return a list's elements by name."""
        is_list = isinstance(self.content, list)
        return dict(zip(self.attribute("names"), self.content, strict=False)) if is_list else {}


def read_r_objects(data: bytes) -> dict[str, RValue]:
    """Return the objects of an .RData file by name, or that of an .rds file under ""."""
    from rdata import parser

    is_workspace = data.startswith(b"RD")
    if data[5 * is_workspace :][:2] not in (b"X\n", b"A\n", b"A\r"):
        raise InputError("It is not a file that R's saveRDS or save wrote. Check its extension.")
    with parsing("R data", _ADVICE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata remarks on things that are passed over here
        parsed = parser.parse_data(data, extension=".rda" if is_workspace else ".rds")
        encoding = parsed.extra.encoding or "utf-8"
        saved = _pairs(parsed.object, encoding) if is_workspace else [("", parsed.object)]
        return {name: _value(node, encoding) for name, node in saved}


def _pairs(node: Any, encoding: str) -> Iterator[tuple[str, Any]]:
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        yield _text(symbol.value, encoding) or "", node.value[0]
        node = node.value[1]


def _text(node: Any, encoding: str) -> str | None:
    from rdata.parser import CharFlags

    if node.value is None:
        return None
    if node.info.gp & (CharFlags.UTF8 | CharFlags.LATIN1):
        encoding = "utf-8" if node.info.gp & CharFlags.UTF8 else "latin-1"
    return str(node.value, encoding)


def _value(node: Any, encoding: str) -> RValue:
    content: Any
    match node.info.type.name:
        case "LGL" | "INT" | "REAL":
            content = node.value
        case "STR":
            content = np.array([_text(item, encoding) for item in node.value], object)
        case "VEC":
            content = [_value(item, encoding) for item in node.value]
        case _:
            return RValue(None)
    pairs = _pairs(node.attributes, encoding)
    return RValue(content, {name: _value(item, encoding) for name, item in pairs})


def write_rds(value: RValue, path: Path) -> None:
    """Write lists, integers and text as saveRDS would. The same value gives the same bytes."""
    from rdata import conversion, unparser
    from rdata.conversion.to_r import build_r_list, build_r_object
    from rdata.parser import RObjectType

    def symbol(name: str) -> Any:
        text = conversion.convert_python_to_r_object(name).value[0]
        return build_r_object(RObjectType.SYM, value=text)

    def node(value: RValue) -> Any:
        if isinstance(value.content, list):
            kind, content = RObjectType.VEC, list(map(node, value.content))
        else:
            vector = conversion.convert_python_to_r_object(value.content)
            kind, content = vector.info.type, vector.value
        pairs = [(symbol(name), node(item)) for name, item in value.attributes.items()]
        attributes = build_r_list(pairs) if pairs else None
        return build_r_object(kind, value=content, attributes=attributes)

    whole = conversion.convert_python_to_r_data(None)
    whole.object = node(value)
    path.write_bytes(gzip.compress(unparser.unparse_data(whole), compresslevel=1, mtime=0))
