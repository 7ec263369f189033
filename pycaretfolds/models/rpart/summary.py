"""The final tree as users see it: tables, and R's printout."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.printable import Printable
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.trees import HIGH, LOW
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.printing import padded, padded_numbers

_LEAF = "<leaf>"
_MOST_CLASSES_IN_FULL = 4


@dataclass(frozen=True, eq=False, repr=False)
class TreeSummary(Printable):
    """An rpart tree. In `frame` and `yprob`, node i has the children 2i and 2i + 1.

    `frame` gives the rule that leads to each node (`split`), the column it splits on (`var`), its
    rows (`n`), risk (`dev`), prediction (`yval`) and the cp that prunes it (`complexity`).
    `yprob` gives the class shares, and `cptable` each cp at which the tree shrinks.
    `omitted` counts the rows that were left out for lacking every predictor.
    """

    frame: pd.DataFrame
    yprob: pd.DataFrame
    cptable: pd.DataFrame
    omitted: int

    def __str__(self) -> str:
        frame, has_classes = self.frame, not self.yprob.empty
        rounded = _seven_digits(frame["dev"])
        lines = [
            f"{'  ' * (int(node).bit_length() - 1)}{number}) {split} {size} {risk} {outcome}"
            + (" *" if column == _LEAF else "")
            for node, number, split, size, risk, outcome, column in zip(
                frame.index,
                padded([str(node) for node in frame.index]),
                frame["split"],
                frame["n"],
                padded_numbers(rounded),
                self._outcomes(),
                frame["var"],
                strict=True,
            )
        ]
        key = "node), split, n, " + ("loss, yval, (yprob)" if has_classes else "deviance, yval")
        count = f"n= {frame['n'].iloc[0]}"
        if self.omitted:
            noun = "observation" if self.omitted == 1 else "observations"
            count = f"n={frame['n'].iloc[0]} ({self.omitted} {noun} deleted due to missingness)"
        return "\n".join([count, "", key, "      * denotes terminal node", "", *lines])

    def _outcomes(self) -> list[str]:
        if self.yprob.empty:
            return padded_numbers(_seven_digits(self.frame["yval"]))
        shares = self.yprob.to_numpy().ravel()
        few = self.yprob.shape[1] <= _MOST_CLASSES_IN_FULL
        cells = format_numbers(shares) if few else [f"{share:.2g}" for share in shares]
        rows = np.reshape(cells, self.yprob.shape)
        return [
            f"{label} ({' '.join(row)})"
            for label, row in zip(self.frame["yval"], rows, strict=True)
        ]


def summarise(tree: GrownTree, sample: Sample) -> TreeSummary:
    """List the nodes in R's order: each before its left branch, then its right."""
    nodes, numbers, rules = map(list, zip(*_walk(tree, sample, 0, 1, "root"), strict=True))
    values, names = tree.nodes.value[nodes], np.array(sample.names, object)
    frame = pd.DataFrame(
        {
            "split": rules,
            "var": np.where(tree.nodes.child[nodes], names[tree.nodes.column[nodes]], _LEAF),
            "n": tree.sizes[nodes],
            "dev": tree.records.risk[nodes],
            "yval": np.take(sample.classes, values.astype(int)) if sample.classes else values,
            "complexity": tree.complexity[nodes],
        },
        index=numbers,
    )
    yprob = pd.DataFrame(tree.shares[nodes], index=numbers, columns=list(sample.classes))
    return TreeSummary(frame, yprob, tree.cp_table(), len(sample.y) - int(tree.sizes[0]))


def _walk(
    tree: GrownTree, sample: Sample, node: int, number: int, rule: str
) -> Iterator[tuple[int, int, str]]:
    yield node, number, rule
    if low := tree.nodes.child[node]:
        for place, side in enumerate((HIGH, LOW) if tree.records.flipped[node] else (LOW, HIGH)):
            rule = _rule(tree, sample, node, side)
            yield from _walk(tree, sample, low + (side == HIGH), 2 * number + place, rule)


def _rule(tree: GrownTree, sample: Sample, node: int, side: int) -> str:
    column, threshold = int(tree.nodes.column[node]), tree.nodes.threshold[node]
    if levels := (sample.factors or {}).get(column):
        chosen = [levels[level] for level in np.flatnonzero(tree.nodes.sides[node] == side)]
    elif levels := (sample.ordered or {}).get(column):
        chosen = list(levels[: int(threshold)] if side == LOW else levels[int(threshold) :])
    else:
        return f"{sample.names[column]}{'< ' if side == LOW else '>='}{threshold:.7g}"
    return f"{sample.names[column]}={','.join(chosen)}"


def _seven_digits(values: pd.Series) -> list[float]:
    """R's `signif`, which rounds after scaling, so that a near half counts as a half."""
    places = [6 - math.floor(math.log10(abs(value) or 1)) for value in values]
    return [
        float(np.round(value, min(count, 300))) for value, count in zip(values, places, strict=True)
    ]
