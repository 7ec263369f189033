"""R's text for a fitted model and for its table of coefficients."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.printing import padded_numbers, significant
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.origin import Origin

DIGITS = 4


def model_text(estimate: Estimate, origin: Origin) -> str:
    """R's `print` of an lm or a glm."""
    names, coefficients = estimate.rows.names, "No coefficients\n"
    if names:
        cells = padded_numbers(estimate.solution.coefficients, DIGITS)
        coefficients = f"Coefficients:\n{printing.named_vector(names, cells, gap=2)}\n"
    if not isinstance(estimate, GeneralizedEstimate):
        return f"\nCall:\n{origin.call}\n\n{coefficients}"
    aic = "NA" if math.isnan(estimate.aic) else significant(estimate.aic, DIGITS)
    lines = [
        f"\nCall:  {origin.call}\n",
        coefficients if names else coefficients + "\n",
        f"Degrees of Freedom: {estimate.df_null} Total (i.e. Null);  "
        f"{estimate.df_residual} Residual",
        *deleted_rows(origin.n_incomplete),
        f"Null Deviance:\t    {significant(estimate.null_deviance, DIGITS)} ",
        f"Residual Deviance: {significant(estimate.deviance, DIGITS)} \tAIC: {aic}",
    ]
    return "\n".join(lines)


def deleted_rows(count: int) -> list[str]:
    """The line about incomplete rows, if there were any."""
    noun = "observation" if count == 1 else "observations"
    return [f"  ({count} {noun} deleted due to missingness)"] if count else []


def coefficient_table(table: pd.DataFrame, aliased: "pd.Series[bool]") -> str:
    """A summary's estimates, errors, statistics and p-values, with a row of NA where aliased."""
    if aliased.empty:
        return "No Coefficients"
    is_aliased = aliased.to_numpy()
    values = np.full((len(aliased), 4), np.nan)
    values[~is_aliased] = table.to_numpy()
    missing = ["NA" if flag else "NaN" for flag in is_aliased]
    cells = [*_estimates_and_errors(values[:, :2]), rounded_statistics(values[:, 2], DIGITS)]
    columns = [
        (header, where_known(column, np.isnan(numbers), missing))
        for header, column, numbers in zip(table.columns, cells, values.T, strict=False)
    ]
    text = printing.with_p_values(
        aliased.index.tolist(),
        columns,
        table.columns[3],
        values[:, 3].tolist(),
        DIGITS - 1,
        missing,
    )
    note = f" ({is_aliased.sum()} not defined because of singularities)" if is_aliased.any() else ""
    return f"Coefficients:{note}\n{text}"


def _estimates_and_errors(values: FloatArray) -> list[list[str]]:
    """The two columns share a format, which gives the smallest value its digits."""
    flat = values.ravel("F")
    sizes = np.abs(flat[np.isfinite(flat) & (flat != 0)])
    smallest = sizes.min() if len(sizes) else 1
    decimals = max(DIGITS - 1 - math.floor(math.log10(smallest)), 1)
    cells = padded_numbers([round(value, decimals) for value in flat.tolist()], DIGITS)
    return [cells[: len(values)], cells[len(values) :]]


def rounded_statistics(values: FloatArray, digits: int) -> list[str]:
    """Test statistics keep one decimal fewer than the table's digits."""
    return format_numbers([round(value, digits - 1) for value in values.tolist()], digits)


def where_known(cells: Sequence[str], unknown: BoolArray, missing: Sequence[str]) -> list[str]:
    """Replace the `unknown` cells by their row's text for a missing value."""
    return [
        text if flag else cell for cell, flag, text in zip(cells, unknown, missing, strict=True)
    ]
