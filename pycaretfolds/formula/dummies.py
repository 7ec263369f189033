"""caret's `dummyVars`: a column for each level of each factor."""

import collections
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, na_action_of, public
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_frame, kind_of
from pycaretfolds.formula import coding
from pycaretfolds.formula.coding import Part, VariableValue
from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.frame import model_frame
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.terms import Terms, terms_of_formula
from pycaretfolds.formula.wrapping import wrapped_formula
from pycaretfolds.rbase.factor import as_factor


@dataclass(frozen=True, eq=False, repr=False)
class DummyVars(Printable):
    """What `dummyVars` learnt.

    ``vars`` lists the columns that the formula mentions, ``facVars`` the Categoricals among them,
    and ``lvls`` their levels. ``names`` are the columns that `predict` returns.
    """

    form: str
    vars: tuple[str, ...]
    facVars: tuple[str, ...]
    lvls: Mapping[str, tuple[str, ...]]
    sep: str | None
    levelsOnly: bool
    fullRank: bool
    names: tuple[str, ...]
    _encoder: Encoder = field(repr=False)

    @public
    def predict(self, newdata: object, na_action: str = "na.pass") -> pd.DataFrame:
        """Return the columns for the rows of ``newdata``, with its index.

        Gaps stay missing, unless ``na_action`` is "na.omit" or "na.fail".
        """
        data, encoder, rule = as_frame(newdata, "newdata"), self._encoder, na_action_of(na_action)
        scope = Interpreter(data, encoder.memory)
        frame = model_frame(encoder.terms, scope, with_response=False, quiet=False)
        values = encoder.predictors(frame, None)
        coding.check_layout(encoder.layout, values, encoder.terms, len(data))
        block, filled = np.empty((len(self.names), len(data))), 0
        for term in encoder.layout:
            filled += coding.write_columns(term, values, block[filled:])
        table = pd.DataFrame(block.T, data.index, index_of(self.names), copy=False)
        if frame.complete is None or rule == "na.pass":
            return table
        if rule == "na.fail":
            reject_missing(~frame.complete, "newdata", 'Use na_action="na.pass" to keep them.')
        return table.iloc[frame.complete]

    def __str__(self) -> str:
        lines = [
            "Dummy Variable Object",
            "",
            *(line.rstrip() for line in f"Formula: {wrapped_formula(self.form)}".split("\n")),
            f"{len(self.vars)} variables, {len(self.facVars)} factors",
        ]
        if self.levelsOnly:
            lines.append("Factor variable names will be removed")
        elif self.sep is not None:
            lines.append(f"Variables and levels will be separated by '{self.sep}'")
        lines.append(f"A {'' if self.fullRank else 'less than '}full rank encoding is used")
        return "\n".join(lines)


@public
def dummyVars(
    formula: str,
    data: object,
    sep: str | None = ".",
    levelsOnly: bool = False,
    fullRank: bool = False,
) -> DummyVars:
    """Learn how to turn factors into columns of 0 and 1, as caret does.

    As in caret, ``sep`` and ``levelsOnly`` rename only a Categorical's own columns, not those of
    text, booleans or interactions. An ordered Categorical gets polynomial contrasts.

    Parameters
    ----------
    formula : str
        An R formula. The response, if there is one, gets no column.
    data : DataFrame
        The table whose levels are learnt.
    sep : str or None, default "."
        What goes between a factor's name and a level.
    levelsOnly : bool, default False
        Name columns by the level alone.
    fullRank : bool, default False
        Leave out each factor's first level, as a model with an intercept needs.

    Examples
    --------
    >>> days = pd.DataFrame({"day": pd.Categorical(["Mon", "Tue"]), "hours": [8, 6]})
    >>> dummyVars("~ .", days).predict(days)
       day.Mon  day.Tue  hours
    0      1.0      0.0    8.0
    1      0.0      1.0    6.0
    """
    if sep is not None and not isinstance(sep, str):
        raise argument_error("sep", "text or None", sep)
    levelsOnly, fullRank = flag("levelsOnly", levelsOnly), flag("fullRank", fullRank)
    table = as_frame(data, "data")
    terms, scope = terms_of_formula(formula, table), Interpreter(table)
    frame = model_frame(terms, scope, with_response=False, quiet=False)
    values = {
        at: coding.as_predictor(frame.values[at], terms.variables[at].label, None, False)
        for at in terms.predictors
    }
    encoder = Encoder.of(terms, scope.memory, values)
    if not fullRank:
        encoder = _with_every_level(encoder)
    coding.check_layout(encoder.layout, values, terms, 0)
    mentioned = _mentioned(formula, terms, table)
    levels = {
        name: as_factor(table[name], name).levels
        for name in mentioned
        if kind_of(table[name], name) == "factor"
    }
    if levelsOnly:
        _reject_shared_levels(levels)
    plain = DummyVars(
        terms.formula, mentioned, tuple(levels), levels, sep, levelsOnly, fullRank, (), encoder
    )
    return replace(plain, names=_names(plain, values))


def _with_every_level(encoder: Encoder) -> Encoder:
    """Take contrasts away from all but ordered factors."""
    ordered = {at for at, factor in encoder.levels.items() if factor.ordered}
    layout = tuple(
        tuple(Part(at, contrasted and at in ordered) for at, contrasted in term)
        for term in encoder.layout
    )
    return replace(encoder, layout=layout)


def _mentioned(formula: str, terms: Terms, table: pd.DataFrame) -> tuple[str, ...]:
    """List the columns written in the formula, then those that `.` stands for."""
    nodes = (*filter(None, parse(formula)), *terms.variables)
    names = (name for node in nodes for name in node.columns())
    return tuple(name for name in dict.fromkeys(names) if name in table.columns)


def _reject_shared_levels(levels: Mapping[str, tuple[str, ...]]) -> None:
    counts = collections.Counter(level for found in levels.values() for level in found)
    if shared := [level for level, count in counts.items() if count > 1]:
        raise InputError(
            f"`levelsOnly` needs levels that belong to one factor each, but {quote_list(shared)} "
            "belong to several. Use levelsOnly=False."
        )


def _names(dummies: DummyVars, values: Mapping[int, VariableValue]) -> tuple[str, ...]:
    terms = dummies._encoder.terms
    owners = {name + level: name for name, levels in dummies.lvls.items() for level in levels}
    can_mislabel = dummies.levelsOnly or (dummies.fullRank and dummies.sep)
    names = []
    for term in dummies._encoder.layout:
        node = terms.variables[term[0].position]
        own = node.name if len(term) == 1 and node.kind == "name" else None
        for name in coding.names_of(term, values, terms):
            owner = owners.get(name)
            if can_mislabel and owner not in (None, own):
                raise InputError(
                    f"caret would mistake column {name!r} for a level of {owner!r} and mislabel "
                    "them. Rename one of the two."
                )
            if owner is not None and own in dummies.lvls:
                prefix = "" if dummies.levelsOnly else f"{own}{dummies.sep or ''}"
                name = prefix + name.removeprefix(node.label)
            names.append(name)
    return tuple(names)
