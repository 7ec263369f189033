"""A recording as one .rds file. Each table, and each row that tables share, is stored once."""

import collections
import gzip
import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.files.r_writer import serialised, write_rds
from pycaretfolds.rbase.stream import Stream
from r_compat.auditing.r_values import r_value, single
from r_compat.auditing.replay import RecordedCall, Recording
from r_compat.auditing.streams import draws_between

_FORMAT = 1
_COMPRESSION = 6
_MOST_DRAWS = 20_000


def save(recording: Recording, numbers: Collection[int], path: Path) -> None:
    """Store these calls, and only the data that they use."""
    calls = [recording.calls[number] for number in numbers]
    streams = {single(at) for call in calls for at in call.parts["streams"].content}
    used = {single(one.details.get("number")) for call in calls for one in call.invocation.walk()}
    stored: dict[int, RValue] = {}
    first_with: dict[bytes, int] = {}
    for number in sorted((used | streams) - {None}):
        value = recording.values[number]
        first = first_with.setdefault(hashlib.sha256(serialised(value)).digest(), number)
        stored[number] = r_value({"value": value} if first == number else {"as": _count(first)})
    distinct = {number: recording.values[number] for number in first_with.values()}
    pools = list(_pooled(distinct, stored))
    stored |= _as_draws({number: distinct[number] for number in distinct if number in streams})
    content = {
        "format": _count(_FORMAT),
        "calls": RValue("list", [call.message for call in calls]),
        "pools": RValue("list", pools),
        "values": r_value({str(number): value for number, value in stored.items()}),
    }
    write_rds(r_value(content), path, _COMPRESSION)


def load(path: Path) -> Recording:
    """Read what `save` wrote. Nothing in the file is run."""
    content = read_r_objects(gzip.decompress(path.read_bytes()))[""].items()
    if single(content.get("format")) != _FORMAT:
        raise InputError(f"{path} was not written by this version's audit. Run the audit again.")
    recording = Recording()
    calls = map(RecordedCall, content["calls"].content)
    recording.calls.update({call.fact("call"): call for call in calls})
    values = recording.values
    for number, entry in content["values"].items().items():
        match entry.items():
            case {"as": other}:
                value = values[single(other)]
            case {"after": other, "draws": count}:
                stream = Stream.from_r(values[single(other)].content)
                stream.uniforms(single(count))
                value = RValue.integers(stream.to_r())
            case {"pool": pool, "rows": rows, "labels": labels}:
                value = _rows_of(content["pools"].content[single(pool)], rows.content, labels)
            case parts:
                value = parts["value"]
        values[int(number)] = value
    return recording


def _count(number: int) -> RValue:
    return RValue.integers([number])


def _as_draws(states: dict[int, RValue]) -> dict[int, RValue]:
    """A state of the stream is 2.5 kB, but most are a few draws after the one before."""
    usual = {n: Stream.from_r(s.content) for n, s in states.items() if s.content[0] in (403, 10403)}
    counts = (
        (number, earlier, draws_between(usual[earlier], usual[number], _MOST_DRAWS))
        for earlier, number in zip(usual, list(usual)[1:], strict=False)
    )
    return {
        number: r_value({"after": _count(earlier), "draws": _count(count)})
        for number, earlier, count in counts
        if count is not None
    }


def _pooled(values: dict[int, RValue], stored: dict[int, RValue]) -> Iterator[RValue]:
    """Yield the distinct rows of tables with the same columns, and store those as row numbers."""
    alike = collections.defaultdict(list)
    for number, value in values.items():
        if "data.frame" in value.attribute("class") and value.content and _is_flat(value):
            alike[serialised(_rows_of(value, np.arange(0), RValue.integers([])))].append(number)
    for at, numbers in enumerate(group for group in alike.values() if len(group) > 1):
        seen: dict[tuple[Any, ...], int] = {}
        fresh = []
        for number in numbers:
            table, known = values[number], len(seen)
            keys = zip(*map(_comparable, table.content), strict=True)
            rows = np.array([seen.setdefault(key, len(seen)) for key in keys], np.intp)
            distinct, firsts = np.unique(rows, return_index=True)
            fresh.append([column.content[firsts[distinct >= known]] for column in table.content])
            labels = table.attributes["row.names"]
            entry = {"pool": _count(at), "rows": RValue.integers(rows), "labels": labels}
            stored[number] = r_value(entry)
        columns = [
            RValue(column.type, _joined(pieces), column.attributes)
            for column, *pieces in zip(table.content, *fresh, strict=True)
        ]
        counted = RValue("integer", np.ma.array([0, -len(seen)], mask=[True, False]))
        yield RValue("list", columns, {**table.attributes, "row.names": counted})


def _is_flat(table: RValue) -> bool:
    return all(
        isinstance(column.content, np.ndarray) and not {"dim", "names"} & set(column.attributes)
        for column in table.content
    )


def _comparable(column: RValue) -> Any:
    """Compare numbers by their bits, so that a missing one equals itself."""
    return (column.content.view(np.int64) if column.type == "double" else column.content).tolist()


def _joined(pieces: list[Any]) -> Any:
    return (np.ma if any(map(np.ma.isMaskedArray, pieces)) else np).concatenate(pieces)


def _rows_of(table: RValue, rows: Any, labels: RValue) -> RValue:
    rows = np.asarray(rows)
    columns = [RValue(one.type, one.content[rows], one.attributes) for one in table.content]
    return RValue("list", columns, {**table.attributes, "row.names": labels})
