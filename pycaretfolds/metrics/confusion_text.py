"""caret's printouts of confusion matrices, less the spaces that end its lines."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.formatting import (
    as_character,
    format_numbers,
    format_p_values,
)
from pycaretfolds.rbase.printing import matrix, matrix_blocks

HIDDEN_BY_MODE = {
    "sens_spec": ("Precision", "Recall", "F1"),
    "prec_recall": ("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"),
    "everything": (),
}
ENTRIES_BY_NORM = {
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
    "none": "un-normalized aggregated counts",
}

_DIGITS = 4
# R prints 0 / 0 as NaN in these, but NA if what they are made of is itself undefined.
_INGREDIENTS = {
    "Pos Pred Value": ("Sensitivity", "Specificity"),
    "Neg Pred Value": ("Sensitivity", "Specificity"),
    "F1": ("Precision", "Recall"),
}


def statistics_text(
    table: pd.DataFrame,
    overall: pd.Series,
    by_class: pd.Series | pd.DataFrame,
    positive: Any,
    mode: str,
) -> str:
    """Lay out a confusion matrix and its statistics."""
    lines = ["Confusion Matrix and Statistics", "", *_table_lines(table), ""]
    entries = _overall_entries(overall)
    if isinstance(by_class, pd.Series):
        cells = _class_cells(by_class, mode)
        width = max(map(len, cells.values()))
        entries += [None, *((name, cell.rjust(width)) for name, cell in cells.items())]
        entries += [None, ("'Positive' Class", as_character(positive))]
    else:
        lines += ["Overall Statistics", ""]
    lines += [f"{entry[0]:>23} : {entry[1]}" if entry else "" for entry in entries]
    if isinstance(by_class, pd.DataFrame):
        classes = [_class_cells(row, mode) for _, row in by_class.iterrows()]
        columns = zip(by_class.index, (list(cells.values()) for cells in classes), strict=True)
        lines += ["", "Statistics by Class:", "", matrix(list(classes[0]), list(columns))]
    return "\n".join(lines)


def resampled_text(table: pd.DataFrame, norm: str, title: str) -> str:
    """Lay out a trained model's confusion matrix."""
    counts = table.to_numpy()
    shown = table.apply(rounded, raw=True, digits=1) if counts.dtype.kind == "f" else table
    accuracy = f" Accuracy (average) : {counts.trace() / counts.sum():.{_DIGITS}g}"
    note = f"(entries are {ENTRIES_BY_NORM[norm]})"
    return "\n".join([title, "", note, "", *_table_lines(shown), "", accuracy])


def _table_lines(table: pd.DataFrame) -> list[str]:
    counts = table.to_numpy().T.ravel().tolist()
    cells = list(map(str, counts)) if isinstance(counts[0], int) else format_numbers(counts)
    width, size = max(map(len, cells)), len(table)
    columns = [[c.rjust(width) for c in cells[n : n + size]] for n in range(0, len(cells), size)]
    levels, title = list(map(as_character, table.index.tolist())), str(table.index.name)
    longest = max(map(len, levels))
    margin = max(len(title), longest + 2)
    labels = [level.ljust(longest).rjust(margin) for level in levels]
    return [
        f"{' ' * margin}{table.columns.name}\n{title}{block[len(title) :]}"
        for block in matrix_blocks(labels, list(zip(levels, columns, strict=True)))
    ]


def _overall_entries(overall: pd.Series) -> list[tuple[str, str] | None]:
    shown = dict(zip(overall.index, map(as_character, rounded(overall, _DIGITS)), strict=True))
    above_null, mcnemar = format_p_values([overall["AccuracyPValue"], overall["McnemarPValue"]])
    return [
        ("Accuracy", shown["Accuracy"]),
        ("95% CI", f"({shown['AccuracyLower']}, {shown['AccuracyUpper']})"),
        ("No Information Rate", shown["AccuracyNull"]),
        ("P-Value [Acc > NIR]", above_null),
        None,
        ("Kappa", shown["Kappa"].replace("NA", "NaN")),
        None,
        ("Mcnemar's Test P-Value", mcnemar),
    ]


def _class_cells(statistics: Mapping[str, float] | pd.Series, mode: str) -> dict[str, str]:
    values = {str(name): value for name, value in statistics.items()}
    shown = [name for name in values if name not in HIDDEN_BY_MODE[mode]]
    cells = dict(zip(shown, format_numbers(map(values.__getitem__, shown), _DIGITS), strict=True))
    for name, parts in _INGREDIENTS.items():
        if cells.get(name) == "NA" and not any(math.isnan(values[part]) for part in parts):
            cells[name] = "NaN"
    return cells
