"""Reading what R's saveRDS and save write. Nothing in a file is ever run.

The layout is that of "Serialization Formats" in the manual "R Internals". Environments and byte
code are read only to get past them, and a function's body is kept only to tell which it is.
"""

import codecs
import re
from collections.abc import Generator
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import parsing, reject_oversized
from pycaretfolds.files.r_altrep import expanded
from pycaretfolds.files.r_objects import NA_INTEGER, NULL, RValue
from pycaretfolds.files.r_streams import (
    STRING_TYPE,
    AsciiSource,
    BinarySource,
    ByteSource,
    damaged,
)

#: A formula is nested once for each of its terms.
DEEPEST = 50_000
MOST_OBJECTS = 20_000_000

# The low byte of an object's flags is its type.
_SYMBOL, _ENVIRONMENT, _BYTECODE, _POINTER, _ALTREP, _REFERENCE = 1, 4, 21, 22, 238, 255
_WEAK_REFERENCE, _S4 = 23, 25
_CHAINS = {2: "pairlist", 3: "closure", 5: "promise", 6: "language", 17: "..."}
_PRIMITIVES = {7: "special", 8: "builtin"}
_VECTORS = {10: "logical", 13: "integer", 14: "double", 15: "complex", 16: "character", 24: "raw"}
_LISTS = {19: "list", 20: "expression"}
_NAMED_ENVIRONMENTS = (247, 248, 249)  # by a hook's, a package's or a namespace's name
_AN_ENVIRONMENT = RValue("environment")
_FIXED = {
    **dict.fromkeys((241, 242, 250, 253), _AN_ENVIRONMENT),  # base, empty, base's namespace, global
    **dict.fromkeys((251, 252), RValue("symbol", "")),  # a missing argument, an unbound value
    254: NULL,
}
# Byte code has its own marks for calls and pairlists, which it may share.
_CODE_CELLS, _CODE_CELLS_WITH_ATTRIBUTES, _SHARED_USE, _SHARED_DEFINITION = (
    (2, 6),
    (239, 240),
    243,
    244,
)

_HAS_ATTRIBUTES, _HAS_TAG, _IS_LATIN1, _IS_UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15
_START = re.compile(rb"(RD[ABX][23]\r?\n)?([ABX])\r?\n")

#: Reads one object. It yields the `Parsing` of each part, and is sent that part.
Parsing = Generator["Parsing", Any, Any]


def read_r_objects(data: bytes) -> dict[str, RValue]:
    """Return the objects of an .RData file by name, or that of an .rds file under ""."""
    if not (start := _START.match(data)):
        raise InputError("It is not a file that R's saveRDS or save wrote. Check its extension.")
    with parsing("R data"):
        source: ByteSource = (
            AsciiSource(data, start.end())
            if start[2] == b"A"
            else BinarySource(data, start.end(), ">" if start[2] == b"X" else "<")
        )
        value = _completed(_Reader(source).item())
        return value.items() if start[1] else {"": value}


def _completed(steps: Parsing) -> RValue:
    """Run nested steps on a stack of our own, as Python's is too shallow for a long formula."""
    stack, part = [steps], None
    while stack:
        try:
            stack.append(stack[-1].send(part))
            part = None
        except StopIteration as finished:
            stack.pop()
            part = finished.value
        if len(stack) >= DEEPEST:
            raise InputError(f"Its objects are nested beyond the limit of {DEEPEST:,} levels.")
    assert isinstance(part, RValue)
    return part


class _Reader:
    def __init__(self, source: ByteSource) -> None:
        self._source = source
        self._referable: list[RValue] = []
        self._objects = self._expanded_bytes = 0
        version, _, _ = source.array("i4", 3)  # then the R that wrote it, and the oldest it suits
        if version not in (2, 3):
            raise InputError(f"It has version {version} of R's format, but only 2 and 3 are read.")
        self._native = _codec(source.characters(source.integer()) if version == 3 else b"UTF-8")

    def item(self, flags: int | None = None) -> Parsing:
        flags = self._source.integer() if flags is None else flags
        if leaf := self._leaf(flags):
            return leaf
        code = flags & 255
        if code in _CHAINS:
            return (yield from self._chain(flags))
        if code == _ALTREP:
            return (yield from self._altrep())
        if code == _ENVIRONMENT or code in _NAMED_ENVIRONMENTS:
            return (yield from self._environment(code))
        kind, content = yield from self._content(code)
        return RValue(kind, content, (yield from self._attributes(flags)))

    def _leaf(self, flags: int) -> RValue | None:
        """Read an object that has no parts, as most have none, or else return None."""
        code = flags & 255
        if code == _REFERENCE:
            number = flags >> 8 or self._source.integer()
            if not 0 < number <= len(self._referable):
                raise damaged("it refers to an object that it does not hold")
            return self._referable[number - 1]
        if code in _VECTORS and not flags & _HAS_ATTRIBUTES:
            return RValue(_VECTORS[code], self._vector(_VECTORS[code], self._length()))
        if code == _SYMBOL:
            return self._remembered(RValue("symbol", self._source.strings(1, self._decoded)[0]))
        return _FIXED.get(code)

    def _content(self, code: int) -> Parsing:
        """Read the type and content of an object whose attributes come after them."""
        if code in _VECTORS:
            return _VECTORS[code], self._vector(_VECTORS[code], self._length())
        if code in _LISTS:
            return _LISTS[code], (yield from self._items(self._length()))
        if code in _PRIMITIVES:
            self._source.characters(self._source.integer())
            return _PRIMITIVES[code], None
        if code == _BYTECODE:
            self._source.integer()  # how many cells it shares
            return "bytecode", (yield self._bytecode({}))
        if code in (_POINTER, _WEAK_REFERENCE):
            pointer = self._remembered(RValue("externalptr" if code == _POINTER else "weakref"))
            yield from self._items(2 if code == _POINTER else 0)
            return pointer.type, None
        if code == _S4:
            return "S4", None
        raise damaged(f"R has no objects of type {code}")

    def _items(self, count: int) -> Parsing:
        self._count(count)
        items = []
        for _ in range(count):
            flags = self._source.integer()
            items.append(self._leaf(flags) or (yield self.item(flags)))
        return items

    def _attributes(self, flags: int) -> Parsing:
        return (yield self.item()).items() if flags & _HAS_ATTRIBUTES else {}

    def _chain(self, flags: int) -> Parsing:
        """Read linked cells as one list. Each has attributes, a tag, a value, then the rest."""
        kind, attributes, names, items = _CHAINS[flags & 255], None, [], []
        while flags & 255 in _CHAINS:
            has_attributes, has_tag = bool(flags & _HAS_ATTRIBUTES), bool(flags & _HAS_TAG)
            parts = yield from self._items(has_attributes + has_tag + 1)
            if attributes is None:
                attributes = parts[0].items() if has_attributes else {}
            names.append(parts[-2].content if has_tag and parts[-2].type == "symbol" else "")
            items.append(parts[-1])
            flags = self._source.integer()
        if (last := self._leaf(flags) or (yield self.item(flags))) is not NULL:
            names.append("")
            items.append(last)
        assert attributes is not None
        if kind not in ("pairlist", "language"):
            return RValue(kind, items[1:] if kind == "closure" else None, attributes)
        return RValue(
            kind, items, attributes | ({"names": RValue.texts(*names)} if any(names) else {})
        )

    def _altrep(self) -> Parsing:
        about, state, attributes = yield from self._items(3)
        vector = expanded(about.content[0].content, state, self._reserve)
        return RValue(vector.type, vector.content, attributes.items())

    def _environment(self, code: int) -> Parsing:
        self._remembered(_AN_ENVIRONMENT)
        self._source.integer()  # whether it is locked
        if code == _ENVIRONMENT:
            yield from self._items(4)  # its parent, variables, hash table and attributes
        else:
            self._source.strings(self._length(), self._decoded)
        return _AN_ENVIRONMENT

    def _bytecode(self, shared: dict[int, RValue]) -> Parsing:
        """Return the first constant, which is the expression that was compiled."""
        yield self.item()  # the instructions, which the constants follow
        constants = []
        self._count(count := self._length())
        for _ in range(count):
            if (mark := self._source.integer()) == _BYTECODE:
                yield self._bytecode(shared)
            else:
                constants.append((yield self._code_constant(mark, shared)))
        return constants[:1]

    def _code_constant(self, mark: int, shared: dict[int, RValue]) -> Parsing:
        """Read a constant. A call comes as nested pairs: its first part, and the rest."""
        cells: list[RValue] = []
        rest = cells
        while mark in (*_CODE_CELLS, *_CODE_CELLS_WITH_ATTRIBUTES, _SHARED_DEFINITION):
            rest.append(cell := RValue("pairlist", []))
            if mark == _SHARED_DEFINITION:
                number, mark = self._source.integer(), self._source.integer()
                shared[number] = cell
            yield from self._items(2 if mark in _CODE_CELLS_WITH_ATTRIBUTES else 1)  # with the tag
            rest = cell.content
            rest.append((yield self._code_constant(self._source.integer(), shared)))
            mark = self._source.integer()
        if mark == _SHARED_USE:
            rest.append(shared.get(self._source.integer(), NULL))
        else:
            rest.append((yield self.item()))
        return cells[0]

    def _length(self) -> int:
        length = self._source.integer()
        if length == -1:  # a long vector's comes in two halves
            length = (self._source.integer() << 32) + self._source.integer() % 2**32
        if length < 0:
            raise damaged("a vector has a negative length")
        return length

    def _vector(self, kind: str, count: int) -> Any:
        if kind == "character":
            return np.asarray(self._source.strings(count, self._decoded), object)
        if kind == "raw":
            return self._source.array("u1", count)
        if kind == "complex":
            return self._source.array("f8", 2 * count).view(complex)
        if kind == "double":
            return self._source.array("f8", count)
        stored = self._source.array("i4", count)
        values = stored != 0 if kind == "logical" else stored
        missing = stored == NA_INTEGER
        return np.ma.array(values, mask=missing) if missing.any() else values

    def _decoded(self, flags: int, encoded: bytes) -> str:
        if flags & 255 != STRING_TYPE:
            raise damaged("a character vector holds something else")
        # R takes latin1 to mean Windows' extension of it.
        codec = "utf-8" if flags & _IS_UTF8 else "cp1252" if flags & _IS_LATIN1 else self._native
        try:
            return encoded.decode(codec)
        except UnicodeDecodeError:  # R spells a stray byte as <e9>
            text = encoded.decode(codec, "surrogateescape")
            return re.sub("[\udc00-\udcff]", lambda byte: f"<{ord(byte[0]) & 255:02x}>", text)

    def _remembered(self, value: RValue) -> RValue:
        self._referable.append(value)
        return value

    def _count(self, objects: int) -> None:
        self._objects += objects
        if self._objects > MOST_OBJECTS:
            raise InputError(
                f"It declares more than the limit of {MOST_OBJECTS:,} objects, so it is damaged "
                "or too large. Save just the part that is needed."
            )

    def _reserve(self, size: int) -> None:
        self._expanded_bytes += size
        reject_oversized(self._expanded_bytes)


def _codec(native: bytes) -> str:
    """Name the encoding of unmarked strings. Under the C locale, they are UTF-8 in practice."""
    try:
        name = codecs.lookup(native.decode()).name
    except (LookupError, ValueError):
        return "utf-8"
    return {"ascii": "utf-8", "iso8859-1": "cp1252"}.get(name, name)
