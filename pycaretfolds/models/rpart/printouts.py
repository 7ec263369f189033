"""R's three printouts of a tree: itself, its cp table and its summary."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pycaretfolds.models.rpart.tables import LEAF
from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.printing import matrix, named_vector, one_number, padded, padded_numbers

if TYPE_CHECKING:
    from pycaretfolds.models.rpart.result import RpartTree

_MOST_CLASSES_IN_FULL = 4
_WIDEST_ALIGNED_CUT = 24
_CONSOLE = 80


def tree_text(fit: RpartTree) -> str:
    """Give each node a line, indented by its depth."""
    frame = fit.frame
    lines = [
        f"{'  ' * (int(node).bit_length() - 1)}{number}) {split} {size} {risk} {outcome}"
        + (" *" if column == LEAF else "")
        for node, number, split, size, risk, outcome, column in zip(
            frame.index,
            padded([str(node) for node in frame.index]),
            frame["split"],
            frame["n"],
            _signif(frame["dev"]),
            _outcomes(fit),
            frame["var"],
            strict=True,
        )
    ]
    key = "node), split, n, " + ("loss, yval, (yprob)" if fit.schema.classes else "deviance, yval")
    return "\n".join([_count(fit), "", key, "      * denotes terminal node", "", *lines])


def _count(fit: RpartTree) -> str:
    rows, noun = fit.tree.sizes[0], "observation" if fit.omitted == 1 else "observations"
    return (
        f"n={rows} ({fit.omitted} {noun} deleted due to missingness)"
        if fit.omitted
        else f"n= {rows}"
    )


def _outcomes(fit: RpartTree) -> list[str]:
    if not fit.schema.classes:
        return _signif(fit.frame["yval"])
    shares = fit.yprob.to_numpy()[:, : len(fit.class_scales)]
    if shares.shape[1] <= _MOST_CLASSES_IN_FULL:
        cells = format_numbers(shares.ravel())
        if all("e" not in cell for cell in cells):
            decimals = max(7, *(len(cell.partition(".")[2]) for cell in cells))
            cells = [f"{share:.{decimals}f}" for share in shares.ravel()]
    else:
        cells = [f"{share:.2g}" for share in shares.ravel()]
    rows = np.reshape(cells, shares.shape)
    return [
        f"{label} ({' '.join(row)})" for label, row in zip(fit.frame["yval"], rows, strict=True)
    ]


def _signif(values: Iterable[float], digits: int = 7) -> list[str]:
    """R's `format(signif())`, which rounds after scaling, so that a near half counts as a half."""
    return padded_numbers(
        float(np.round(value, min(digits - 1 - math.floor(math.log10(abs(value) or 1)), 300)))
        for value in values
    )


def cp_text(fit: RpartTree, digits: int) -> str:
    """R's `printcp`."""
    used = list(set(fit.frame["var"]) - {LEAF})
    risk, rows = fit.tree.records.risk[0], fit.tree.sizes[0]
    total, mean = one_number(risk, digits), one_number(risk / rows, digits)
    return "\n".join(
        [
            "",
            "Classification tree:" if fit.schema.classes else "Regression tree:",
            fit.call,
            "",
            "Variables actually used in tree construction:",
            *_listed([used[position] for position in text_order(used)]),
            "",
            f"Root node error: {total}/{rows} = {mean}",
            "",
            _count(fit),
            "",
            _cp_table(fit.cptable, digits),
        ]
    )


def _listed(names: list[str]) -> list[str]:
    """R's `print(names, quote = FALSE)`."""
    if not names:
        return ["character(0)"]
    width, margin = max(map(len, names)), len(str(len(names))) + 2
    step = max((_CONSOLE - margin) // (width + 1), 1)
    return [
        " ".join(
            [f"[{at + 1}]".rjust(margin), *(name.ljust(width) for name in names[at : at + step])]
        )
        for at in range(0, len(names), step)
    ]


def _cp_table(table: pd.DataFrame, digits: int) -> str:
    columns = [
        (str(name), [cell.replace("NA", "NaN") for cell in format_numbers(values, digits)])
        for name, values in table.items()
    ]
    return matrix([str(row + 1) for row in range(len(table))], columns)


def summary_text(fit: RpartTree, cp: float) -> str:
    """R's `summary`, which describes the nodes whose parent's complexity is above `cp`."""
    lines = ["Call:", fit.call, f"  {_count(fit)}", "", _cp_table(fit.cptable, 7)]
    shares = (100 * fit.variable_importance / math.fsum(fit.variable_importance)).round()
    if len(shown := shares[shares > 0]):
        cells = [f"{share:.0f}" for share in shown]
        lines += ["", "Variable importance", named_vector(list(shown.index), cells)]
    frame, splits = fit.frame, dict(iter(fit.splits.assign(text=_cuts(fit.splits)).groupby("node")))
    above = frame["complexity"].loc[np.maximum(frame.index // 2, 1)].to_numpy() > cp
    numbers = sorted(frame.index[above]) or [1]
    for number, outcome in zip(numbers, _node_outcomes(fit, numbers), strict=True):
        size, complexity = frame["n"][number], frame["complexity"][number]
        lines += ["", f"Node number {number}: {size} observations"]
        if number in splits and complexity >= cp:
            lines[-1] += f",    complexity param={_signif([complexity])[0]}"
        lines.append(outcome)
        if number in splits and complexity > cp:
            lines += [_children(frame["n"], number), *_split_lines(splits[number], size)]
    return "\n".join(lines)


def _cuts(splits: pd.DataFrame) -> list[str]:
    cuts = [None if math.isnan(cut) else f"< {_signif([cut])[0]}" for cut in splits["cut"]]
    width = max((len(cut) for cut in cuts if cut), default=0)
    return [
        f"splits as  {sides},"
        if cut is None
        else cut.ljust(width) + (" to the left, " if sides == "LR" else " to the right,")
        for cut, sides in zip(cuts, splits["sides"], strict=True)
    ]


def _node_outcomes(fit: RpartTree, numbers: list[int]) -> list[str]:
    frame = fit.frame.loc[numbers]
    if not fit.schema.classes:
        pairs = zip(frame["yval"], frame["dev"] / frame["wt"], strict=True)
        return [f"  mean={mean:.7g}, MSE={error:.7g}" for mean, error in pairs]
    values = fit.node_values()[fit.tree.in_rs_order()[0][fit.frame.index.get_indexer(frame.index)]]
    counts, shares = np.hsplit(values[:, 1:-1], 2)
    losses = frame["dev"].to_numpy() / (frame["wt"].iloc[0] * values[:, -1])
    width = max(map(len, frame["yval"]))
    return [
        f"  predicted class={label.ljust(width)}  expected loss={losses[row]:.7g}"
        f"  P(node) ={values[row, -1]:.7g}\n"
        f"    class counts: {' '.join(f'{count:5g}' for count in counts[row])}\n"
        f"   probabilities: {' '.join(f'{share:5.3f}' for share in shares[row])}"
        for row, label in enumerate(frame["yval"])
    ]


def _children(sizes: pd.Series[int], number: int) -> str:
    left, right = sizes[2 * number], sizes[2 * number + 1]
    rest = sizes[number] - left - right
    ending = {0: "", 1: ", 1 observation remains"}.get(rest, f", {rest} observations remain")
    return f"  left son={2 * number} ({left} obs) right son={2 * number + 1} ({right} obs){ending}"


def _split_lines(splits: pd.DataFrame, size: int) -> Iterator[str]:
    is_surrogate = splits["type"] == "surrogate"
    rivals, surrogates = splits[~is_surrogate], splits[is_surrogate]
    yield "  Primary splits:"
    for start, gain, count in zip(
        _starts(rivals), _signif(rivals["improve"]), rivals["count"], strict=True
    ):
        yield f"{start} improve={gain}, ({size - count} missing)"
    if len(surrogates):
        yield "  Surrogate splits:"
        agreements, adjusted = (
            padded_numbers(rounded(surrogates[name].to_numpy(), 3)) for name in ("improve", "adj")
        )
        for start, agreement, adj, count in zip(
            _starts(surrogates), agreements, adjusted, surrogates["count"], strict=True
        ):
            yield f"{start} agree={agreement}, adj={adj}, ({count} split)"


def _starts(splits: pd.DataFrame) -> list[str]:
    name_width, width = (max(map(len, splits[name])) for name in ("var", "text"))
    width = width if width <= _WIDEST_ALIGNED_CUT else 0
    pairs = zip(splits["var"], splits["text"], strict=True)
    return [f"      {name.ljust(name_width)} {text.ljust(width)}" for name, text in pairs]
