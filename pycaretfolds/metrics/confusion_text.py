"""caret's printouts of confusion matrices, less the spaces that end its lines."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pycaretfolds.rbase.formatting import (
    as_character,
    format_numbers,
    format_p_values,
    format_table,
)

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
_LINE_WIDTH = 80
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
        columns = [list(cells.values()) for cells in classes]
        lines += ["", "Statistics by Class:", ""]
        for block in _blocks(by_class.index.tolist(), columns, max(map(len, classes[0]))):
            lines.append(format_table(block, list(classes[0])))
    return "\n".join(lines)


def resampled_text(table: pd.DataFrame, norm: str, title: str) -> str:
    """Lay out a trained model's confusion matrix."""
    counts = table.to_numpy()
    rounded = table.map(lambda count: _rounded(count, 1)) if counts.dtype.kind == "f" else table
    accuracy = f" Accuracy (average) : {counts.trace() / counts.sum():.{_DIGITS}g}"
    note = f"(entries are {ENTRIES_BY_NORM[norm]})"
    return "\n".join([title, "", note, "", *_table_lines(rounded), "", accuracy])


def _table_lines(table: pd.DataFrame) -> list[str]:
    counts = table.to_numpy().T.ravel().tolist()
    cells = list(map(str, counts)) if isinstance(counts[0], int) else format_numbers(counts)
    width, size = max(map(len, cells)), len(table)
    columns = [[c.rjust(width) for c in cells[n : n + size]] for n in range(0, len(cells), size)]
    levels, title = list(map(as_character, table.index.tolist())), str(table.index.name)
    longest = max(map(len, levels))
    margin = max(len(title), longest + 2)
    labels = [level.ljust(longest).rjust(margin) for level in levels]
    lines = []
    for block in _blocks(levels, columns, margin):
        body = format_table(block, labels)
        lines += [" " * margin + str(table.columns.name), title + body[len(title) :]]
    return lines


def _blocks(
    headers: Sequence[str], columns: Sequence[Sequence[str]], margin: int
) -> list[dict[str, Sequence[str]]]:
    """Group columns into as many blocks as R needs to fit them on its lines."""
    blocks: list[dict[str, Sequence[str]]] = []
    used = _LINE_WIDTH
    for header, cells in zip(headers, columns, strict=True):
        width = 1 + max(map(len, [header, *cells]))
        if used + width >= _LINE_WIDTH:
            blocks.append({})
            used = margin
        blocks[-1][header] = cells
        used += width
    return blocks


def _overall_entries(overall: pd.Series) -> list[tuple[str, str] | None]:
    shown = {name: as_character(_rounded(value, _DIGITS)) for name, value in overall.items()}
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


def _rounded(value: float, decimals: int) -> float:
    """R's `round`: the nearer neighbour as measured in floats, and the even one on a tie."""
    if not math.isfinite(value):
        return value
    scale = 10**decimals
    units = math.floor(abs(value) * scale)
    below, above = abs(value) - units / scale, (units + 1) / scale - abs(value)
    goes_up = above < below or (above == below and units % 2 == 1)
    return math.copysign((units + goes_up) / scale, value)
