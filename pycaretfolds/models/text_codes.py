"""Text for the R functions that number its labels in sorted order, and cut those numbers."""

from dataclasses import replace

import pandas as pd

from pycaretfolds.core.errors import quote_list, warn
from pycaretfolds.core.tables import kind_of
from pycaretfolds.models.protocol import Sample


def with_text_in_order(sample: Sample, table: pd.DataFrame) -> Sample:
    """Make ordered factors of the sample's columns that hold text in `table`."""
    factors, names = sample.factors or {}, sample.names
    text = {
        at: levels
        for at, levels in factors.items()
        if names[at] in table and kind_of(table[names[at]], names[at]) == "text"
    }
    if many := [names[at] for at, levels in text.items() if len(levels) > 2]:
        warn(
            f"As in R, the labels of {quote_list(many)} are cut in sorted order, like numbers. "
            'To split them into any two groups, convert them with .astype("category").'
        )
    unordered = {at: levels for at, levels in factors.items() if at not in text}
    ordered = {**(sample.ordered or {}), **text}
    return replace(sample, factors=unordered or None, ordered=ordered or None)
