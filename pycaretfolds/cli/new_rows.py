"""The file that `predict` is given: its cells as they are written, and the model's columns."""

import re
from pathlib import Path
from typing import Any

import click
import pandas as pd

import pycaretfolds as pcf
from pycaretfolds.cli.options import READING
from pycaretfolds.cli.session import CommandRun, given
from pycaretfolds.files.opening import extension_of
from pycaretfolds.files.tables import R_EXTENSIONS
from pycaretfolds.files.writing import replacing
from pycaretfolds.saved.inputs import Inputs

_TYPED_FORMATS = (*R_EXTENSIONS, ".parquet", ".pq")
# What a spreadsheet would run. A signed number, however it is punctuated, is only a number.
_FORMULA = re.compile(r"(?![+-]?[\d.,]*([eE][+-]?\d+)?%?\Z|-Inf\Z)\s*[=+\-@＝＋－＠]")


def read_new_rows(options: dict[str, Any], inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return FILE's cells, and the same rows with the `inputs` typed as in training."""
    path = options["file"]
    reading = given(used=lambda name: False, **{name: options[name] for name in READING})
    cells = pcf.read_table(path, **reading)
    labelled = {name: levels for name, levels in inputs.items() if levels is not None}
    folded = {name.casefold() for name in labelled}
    text = [
        name
        for name in cells.columns
        if name in labelled or (name not in inputs and name.casefold() in folded)
    ]
    new = CommandRun(options | {"text": (*options["text"], *text)}).read(*inputs)
    for name in new.columns.intersection(list(labelled)):
        if "" not in labelled[name]:
            new[name] = new[name].mask(new[name] == "")
    if extension_of(path) not in _TYPED_FORMATS:
        reading.update(text=list(cells.columns), na=())
        cells = pcf.read_table(path, **reading)
    return cells, new.reset_index(drop=True)


def write_beside(cells: pd.DataFrame, answers: pd.DataFrame, output: Path | None) -> None:
    """Write CSV of any row names, the cells and the answers, which give way on a clash of names."""
    has_row_names = not isinstance(cells.index, pd.RangeIndex)
    table = cells.reset_index(names="", drop=not has_row_names)
    while answers.columns.isin(table.columns).any():
        answers = answers.add_prefix(".")
    table = pd.concat([table, answers], axis=1).rename(columns=_inert)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]).columns:
        table[name] = table[name].astype(object).map(_inert)
    # With this line end, a cell that holds either of its characters is quoted.
    text = table.to_csv(index=False, lineterminator="\r\n").encode()
    if output is None:
        click.echo(text, nl=False)
        return
    with replacing(output) as draft:
        draft.write_bytes(text)


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
