"""Sets of rows to and from the form in which they cross (see R/splitters.R)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds, Side
from pycaretfolds.resampling.row_sets import Complements, PackedRowSets, RowSets, offsets_of


def packed(sets: RowSets, names: Sequence[str]) -> dict[str, Any]:
    """Lay out sets for R, without spelling out any that are "all the other rows"."""
    listed = (sets.others if isinstance(sets, Complements) else sets).packed()
    inverted = isinstance(sets, Complements)
    return {"names": names, "rows": listed.rows + 1, "sizes": listed.sizes(), "inverted": inverted}


def unpacked(found: Mapping[str, Any], n_rows: int) -> RowSets:
    """Read R's sets."""
    rows, inverted = found["rows"].astype(np.intp) - 1, bool(found["inverted"][0])
    listed = PackedRowSets(rows, offsets_of(found["sizes"]), may_repeat=not inverted)
    return Complements(listed, n_rows) if inverted else listed


def folds_from(found: Mapping[str, Any], n_rows: int, side: Side, made_by: Provenance) -> Folds:
    """Read R's list of one side's rows. The other side is the rest."""
    sets = unpacked(found, n_rows)
    if side == "test" and isinstance(sets, PackedRowSets):
        sets = PackedRowSets(sets.rows, sets.offsets)  # a row is held out once
    build = Folds.holding_out if side == "test" else Folds.training_on
    return build(found["names"].tolist(), sets, n_rows, made_by)


def two_sided(
    train: Mapping[str, Any], test: Mapping[str, Any], n_rows: int, made_by: Provenance
) -> tuple[Folds, Folds]:
    """Read R's lists of both sides, each under its own names."""
    names = train["names"].tolist()
    folds = Folds(names, unpacked(train, n_rows), unpacked(test, n_rows), "train", n_rows, made_by)
    return folds, folds.showing("test", test["names"].tolist() or None)
