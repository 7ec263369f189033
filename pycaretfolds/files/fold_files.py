"""The layout of .rds and CSV files of folds. Whether the rows make sense is checked elsewhere."""

import re
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pycaretfolds.core.arguments import LARGEST_INTEGER, argument_error, whole_number
from pycaretfolds.core.arrays import Array
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import as_floats
from pycaretfolds.files.delimited import split_text
from pycaretfolds.files.frames import grid_to_frame
from pycaretfolds.files.opening import parsing
from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.files.r_tables import as_vector, matrix_columns
from pycaretfolds.files.r_writer import write_rds
from pycaretfolds.files.tables import R_EXTENSIONS
from pycaretfolds.files.writing import replacing
from pycaretfolds.rbase.provenance import Provenance

_FORMAT = 1
_SIDES = ("train", "test")
_NAME_COLUMNS = ("Resample", "ind")
_BASES = {"row_from_1": 1, "row_from_0": 0, "row": None, "values": None}
# A spreadsheet runs a cell that starts so. An apostrophe stops it, so that is escaped too.
_NEEDS_APOSTROPHE = r"['=+\-@＝＋－＠]"


@dataclass(frozen=True)
class StoredSets:
    """Row numbers as the file has them. `names` is empty if it has none."""

    names: list[str]
    rows: list[Array]


@dataclass(frozen=True)
class StoredFolds:
    """One entry of `sets`, or "train" and "test". What a file does not state is None."""

    sets: dict[str, StoredSets]
    side: str | None = None
    n_rows: int | None = None
    base: int | None = None
    provenance: Provenance = field(default_factory=Provenance)


def write_fold_file(stored: StoredFolds, path: Path) -> None:
    """Write in the format that the extension names."""
    if path.suffix.lower() not in (".rds", ".csv"):
        raise argument_error("path", "a name that ends in .rds or .csv", path.name)
    with replacing(path) as draft:
        if path.suffix.lower() == ".rds":
            write_rds(_as_r_list(stored), draft)
        else:
            with draft.open("wb") as file:
                pyarrow.csv.write_csv(_as_long_table(stored), file)


def _as_r_list(stored: StoredFolds) -> RValue:
    def named(names: list[str], items: list[RValue]) -> RValue:
        return RValue("list", items, {"names": RValue.texts(*names)})

    lists = {
        side: named(sets.names, [RValue.integers(rows) for rows in sets.rows])
        for side, sets in stored.sets.items()
    }
    whole = (
        named(list(_SIDES), [lists[s] for s in _SIDES]) if len(lists) > 1 else lists.popitem()[1]
    )
    facts = {"side": stored.side, "n_rows": stored.n_rows, **asdict(stored.provenance)}
    attributes = {
        name: RValue.texts(fact) if isinstance(fact, str) else RValue.integers([fact])
        for name, fact in {"folds_format": _FORMAT, **facts}.items()
        if fact is not None
    }
    return RValue("list", whole.content, {**whole.attributes, **attributes})


def _as_long_table(stored: StoredFolds) -> pa.Table:
    names = [_for_a_spreadsheet(name) for sets in stored.sets.values() for name in sets.names]
    sides = [side for side, sets in stored.sets.items() for _ in sets.names]
    # An empty set gets one line with no row number, or it would vanish.
    parts = [rows if len(rows) else [0] for sets in stored.sets.values() for rows in sets.rows]
    owners = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, parts)))
    numbers = np.concatenate(parts)
    return pa.table(
        {
            "Resample": pa.DictionaryArray.from_arrays(owners, names),
            "side": pa.DictionaryArray.from_arrays(owners, sides),
            "row_from_1": pa.array(numbers, mask=numbers == 0),
            "n_rows": pa.repeat(stored.n_rows, len(numbers)),
        }
    )


def _for_a_spreadsheet(name: str) -> str:
    if not name or name != name.strip() or re.search(r"[\x00-\x1f\\]", name):
        raise InputError(
            f"A CSV file would not keep the fold name {name!r}. Rename it, or write .rds."
        )
    return "'" + name if re.match(_NEEDS_APOSTROPHE, name) else name


def read_fold_file(data: bytes, extension: str) -> StoredFolds | pd.Series:
    """Return lists of row numbers, or one fold number per row."""
    if extension not in R_EXTENSIONS:
        return _from_table(_read_text(data, extension), None)
    objects = read_r_objects(data)
    if len(objects) != 1:
        raise InputError(f"It holds {len(objects)} objects. Save just the folds, with saveRDS.")
    with parsing("folds"):
        return _from_r(*objects.values())


def _read_text(data: bytes, extension: str) -> pd.DataFrame:
    grid, sep = split_text(data, extension, Options())
    known = {name.lower(): name for name in (*_NAME_COLUMNS, *_BASES, "side", "n_rows")}
    header = [known.get("_".join(name.lower().split()), name) for name in grid.header]
    text = tuple(name for name in header if name in (*_NAME_COLUMNS, "side"))
    # No totals are looked for: a fold may have any name.
    return grid_to_frame(
        replace(grid, header=header), sep, Options(text=text, na=(), nrows=LARGEST_INTEGER)
    )


def _from_r(value: RValue) -> StoredFolds | pd.Series:
    items = value.items()
    if "data.frame" in value.attribute("class"):
        return _from_table(pd.DataFrame({name: as_vector(c) for name, c in items.items()}), 1)
    if isinstance(value.content, np.ndarray):
        if len(value.attribute("dim")) != 2:
            return pd.Series(as_vector(value))
        columns = matrix_columns(value)
        names = [name for name, _ in columns if name is not None]
        rows = [_row_numbers(part) for _, part in columns]
        return StoredFolds({"": StoredSets(names, rows)}, base=1)
    pair = next((keys for keys in (_SIDES, ("index", "indexOut")) if keys[0] in items), None)
    if pair and all(key in items and isinstance(items[key].content, list) for key in pair):
        sets = {side: _r_sets(items[key]) for side, key in zip(_SIDES, pair, strict=True)}
    else:
        sets = {"": _r_sets(value)}
    if not value.attribute("folds_format"):
        return StoredFolds(sets, base=1)
    if value.attribute("folds_format") != [_FORMAT]:
        raise InputError("A newer pycaretfolds wrote it. Upgrade to read it.")
    made = {part.name: (value.attribute(part.name) or [None])[0] for part in fields(Provenance)}
    side, n_rows = _facts(value.attribute("side"), value.attribute("n_rows"))
    return StoredFolds(sets, side, n_rows, 1, Provenance(**made))


def _r_sets(value: RValue) -> StoredSets:
    items = value.content if value.type in ("list", "pairlist") else [value]
    return StoredSets(value.attribute("names"), list(map(_row_numbers, items)))


def _row_numbers(value: RValue) -> Array:
    if value.type not in ("integer", "double") or value.attribute("class"):
        raise InputError(
            "It must hold a list of row numbers, as createFolds returns, but does not."
        )
    return _complete(np.ma.filled(value.content.astype(float), np.nan))


def _complete(rows: Array) -> Array:
    if not np.isfinite(rows).all():
        raise InputError("Some of its row numbers are missing. Remove them.")
    return rows


def _facts(sides: list[Any], counts: list[Any]) -> tuple[str | None, int | None]:
    """Check the distinct values of `side` and `n_rows`. The first side is the one shown."""
    if len(counts) > 1:
        raise InputError(f"It states several values of `n_rows`: {quote_list(counts)}. Keep one.")
    if others := [side for side in sides if side not in _SIDES]:
        raise InputError(
            f"It gives the side {quote_list(others)}, not 'train' or 'test'. Correct it."
        )
    return sides[0] if sides else None, whole_number("n_rows", counts[0]) if counts else None


def _from_table(table: pd.DataFrame, base: int | None) -> StoredFolds | pd.Series:
    name_column = next((name for name in _NAME_COLUMNS if name in table), None)
    row_column = next((name for name in _BASES if name in table), None)
    if name_column and row_column and table[row_column].dtype.kind in "if":
        base = base if _BASES[row_column] is None else _BASES[row_column]
        sides = (
            {"": table}
            if "side" not in table
            else dict(
                iter(
                    table.groupby(
                        table["side"].astype(str).str.lower(),
                        sort=False,
                        observed=True,
                        dropna=False,
                    )
                )
            )
        )
        counts = table["n_rows"].unique().tolist() if "n_rows" in table else []
        side, n_rows = _facts(list(sides) if "side" in table else [], counts)
        sets = {
            str(key): _grouped(part[name_column], part[row_column]) for key, part in sides.items()
        }
        return StoredFolds(sets, side, n_rows, base)
    named_as_folds = table.columns.str.fullmatch(r"(Resample|Fold)\d+(\.Rep\d+)?").all()
    if named_as_folds and all(dtype.kind in "if" for dtype in table.dtypes):
        rows = [_complete(as_floats(column)) for _, column in table.items()]
        return StoredFolds({"": StoredSets(list(table.columns), rows)}, base=base)
    if table.shape[1] == 1:
        return table.iloc[:, 0]
    raise InputError(
        f"Its columns are {quote_list(table.columns)}, which is no layout of folds. It needs "
        "'Resample' and numbers in 'row_from_1', or what R's write.csv(stack(folds)) gives."
    )


def _grouped(labels: pd.Series, numbers: pd.Series) -> StoredSets:
    codes, found = pd.factorize(labels, use_na_sentinel=False)
    names = [re.sub(f"^'(?={_NEEDS_APOSTROPHE})", "", str(name)) for name in found]
    ordered = as_floats(numbers)[np.argsort(codes, kind="stable")]
    parts = np.split(ordered, np.cumsum(np.bincount(codes))[:-1])
    empty = [len(rows) == 1 and np.isnan(rows[0]) for rows in parts]
    return StoredSets(
        names, [r[:0] if e else _complete(r) for r, e in zip(parts, empty, strict=True)]
    )
