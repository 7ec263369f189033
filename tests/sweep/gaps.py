"""Every place where our answer to a case parts from R's."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pycaretfolds.core.tolerances import EXACT
from sweep.in_r import ALONE


@dataclass(frozen=True)
class Gap:
    """One disagreement.

    `stage` is "train", "resamples", "grid", "fit" (a candidate's predictions on one resample),
    "scores", "bestTune", "stream", or "raw" or "prob" for new rows. `kind` is "we stop" or
    "R stops", with that side's `message`; "we lack" or "R lacks" some values; "row count"; or
    "values", which are `size` apart. `ours` and `theirs` are tables with the same columns.
    """

    stage: str
    kind: str
    message: str = ""
    size: float = np.inf
    candidate: dict = field(default_factory=dict)
    resample: str | None = None
    ours: pd.DataFrame | None = None
    theirs: pd.DataFrame | None = None

    def __str__(self):
        size = f"{self.size:.2g}" if self.kind == "values" else ""
        parts = (self.resample, self.candidate, size, self.message)
        return " ".join([f"{self.stage}: {self.kind}", *(str(part) for part in parts if part)])


def find_gaps(case, ours, theirs):
    """List the gaps, without those that merely follow from an earlier one."""
    if "train" in ours["errors"] or "train" in theirs["errors"]:
        return _stops("train", ours, theirs)
    gaps = []
    if case.control.get("method") != "none":
        gaps = _resample_gaps(ours, theirs) or _tuning_gaps(case, ours, theirs)
    if ours["after"] != theirs["after"]:
        gaps.append(Gap("stream", "values"))
    if _chosen(case, ours) != _chosen(case, theirs):
        if not gaps:
            gaps.append(Gap("bestTune", "values"))
        return gaps
    gaps += _new_row_gaps(case, "raw", ours, theirs) + _new_row_gaps(case, "prob", ours, theirs)
    if not gaps and not ours["errors"] and ours["last"] != theirs["last"]:
        gaps.append(Gap("stream", "values", "after predicting"))
    return gaps


def _stops(stage, ours, theirs):
    our_error, their_error = ours["errors"].get(stage), theirs["errors"].get(stage)
    if our_error and their_error:
        return []
    return [Gap(stage, "we stop" if our_error else "R stops", our_error or their_error)]


def _resample_gaps(ours, theirs):
    our_rows = {name: rows.to_r().tolist() for name, rows in ours["index"].items()}
    their_rows = {name: rows.tolist() for name, rows in theirs["index"].items()}
    return [] if our_rows == their_rows else [Gap("resamples", "values")]


def _tuning_gaps(case, ours, theirs):
    our_scores, their_scores = (_by_candidate(case, side["results"]) for side in (ours, theirs))
    if set(our_scores) != set(their_scores):
        return [Gap("grid", "values", f"{sorted(our_scores)} {sorted(their_scores)}")]
    our_fits, their_fits = (_by_candidate(case, side["pred"]) for side in (ours, theirs))
    gaps = []
    for key, scores in their_scores.items():
        candidate = dict(zip(case.parameters, key, strict=True))
        found = _fit_gaps(case, candidate, our_fits.get(key), their_fits.get(key))
        columns = scores.columns.difference([*case.parameters, "parameter"])
        pair = our_scores[key][columns][:1], scores[columns][:1]
        gaps += found or _table_gaps("scores", *pair, candidate=candidate)
    return gaps


def _by_candidate(case, table):
    table = table.rename(columns=lambda name: name.replace(".", "_")).reset_index(drop=True)
    names = case.parameters
    keys = [
        tuple(x if isinstance(x, str) else float(f"{x:.7g}") for x in row)
        for row in table[names].to_numpy(object)
    ]
    return {key: table[[key == other for other in keys]] for key in dict.fromkeys(keys)}


def _fit_gaps(case, candidate, ours, theirs):
    if ours is None or theirs is None:
        return [Gap("fit", "we lack" if ours is None else "R lacks", candidate=candidate)]
    columns = ["pred", *(name for name in case.classes if name in ours)]
    ours = ours.assign(rowIndex=ours["rowIndex"] + 1)
    if "Resample" not in theirs:  # LOOCV
        theirs = theirs.assign(
            Resample=theirs["rowIndex"].map(ours.groupby("rowIndex")["Resample"].first())
        )
    our_parts, their_parts = (
        {
            name: rows.drop_duplicates("rowIndex").set_index("rowIndex").sort_index()
            for name, rows in side.groupby("Resample", observed=True)
        }
        for side in (ours, theirs)
    )
    gaps = []
    for name, rows in our_parts.items():
        their_rows = their_parts.get(name, rows[:0])
        held_out = rows.index.union(their_rows.index)
        pair = (side.reindex(held_out, columns=columns) for side in (rows, their_rows))
        gaps += _table_gaps("fit", *pair, candidate=candidate, resample=name)
    return gaps


def _chosen(case, answer):
    return list(_by_candidate(case, answer["bestTune"])) if "bestTune" in answer else []


def _new_row_gaps(case, stage, ours, theirs):
    gaps = _prediction_gaps(case, stage, ours, theirs)
    if gaps and case.tables.new.isna().any(axis=None):
        gaps += _prediction_gaps(case, stage + ALONE, ours, theirs)
    return gaps


def _prediction_gaps(case, stage, ours, theirs):
    if stage in ours["errors"] or stage in theirs["errors"]:
        return _stops(stage, ours, theirs)
    if stage not in ours and stage not in theirs:
        return []
    our_rows, their_rows = pd.DataFrame(ours[stage]), pd.DataFrame(theirs[stage])
    if stage.startswith("raw"):
        our_rows.columns = their_rows.columns = ["pred"]
    if len(our_rows) != len(their_rows):
        return [Gap(stage, "row count", ours=our_rows, theirs=their_rows)]
    return _table_gaps(stage, our_rows, their_rows[our_rows.columns])


def _table_gaps(stage, ours, theirs, **where):
    where |= {"ours": ours, "theirs": theirs}
    our_holes, their_holes = ours.isna().to_numpy(), theirs.isna().to_numpy()
    holes = {"we lack": our_holes & ~their_holes, "R lacks": their_holes & ~our_holes}
    gaps = [Gap(stage, kind, **where) for kind, cells in holes.items() if cells.any()]
    size = max(distance(ours[name], theirs[name]) for name in ours)
    return gaps + [Gap(stage, "values", size=size, **where)] * (size > EXACT)


def distance(ours, theirs):
    """The largest gap where both have a value, as `assert_close` measures it; 1 for a class."""
    present = ours.notna().to_numpy() & theirs.notna().to_numpy()
    ours, theirs = ours[present], theirs[present]
    if ours.dtype.kind != "f":
        return float(list(map(str, ours)) != list(map(str, theirs)))
    ours, theirs = ours.to_numpy(float), theirs.to_numpy(float)
    apart = ours != theirs
    if np.isinf(theirs[apart]).any():
        return np.inf
    scale = np.maximum(1, np.abs(theirs[apart]))
    return float((np.abs(ours[apart] - theirs[apart]) / scale).max(initial=0))
