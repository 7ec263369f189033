"""Saved `lm` and `glm` fits, on their own or inside `train`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.formula import coding
from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.values import Basis, Numbers
from pycaretfolds.models.linear.glm import GeneralizedLinearFit
from pycaretfolds.models.linear.lm import LinearFit
from pycaretfolds.models.protocol import Fit, Sample
from pycaretfolds.rbase.least_squares import LeastSquares
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.deparsing import deparsed
from pycaretfolds.saved.from_r.formulas import SavedFormula
from pycaretfolds.saved.from_r.parts import Part, check_same, check_supported
from pycaretfolds.stats.estimates import GeneralizedEstimate, LinearEstimate
from pycaretfolds.stats.families import DISTRIBUTIONS, Family
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.links import LINKS
from pycaretfolds.stats.new_rows import FormulaReader
from pycaretfolds.stats.observations import INTERCEPT, Observations, coefficient_names
from pycaretfolds.stats.origin import ModelCall, Origin, terms_with_widths
from pycaretfolds.stats.reweighting import StoppingRule


def convert(model: Part, sample: Sample) -> Converted:
    """Convert `train`'s final lm or glm."""
    values, names = model["coefficients"].numbers(), model["coefficients"].names
    intercept = INTERCEPT in names[:1]
    check_same("columns", sample.names, names[intercept:])
    if model["offset"]:
        raise InputError("It has an offset, which new rows lack.")
    fit: Fit = LinearFit(values, intercept)
    if "glm" in model.classes:
        fit = GeneralizedLinearFit(values, _family(model), _rule(model), bool(sample.classes))
    coefficients = pd.Series(values, coefficient_names(sample.names, intercept)).dropna()
    if not model["model"]:
        return Converted(fit, coefficients=coefficients)
    rows = _observations(model, _encoder(model))[0]
    labels = sample.labels if len(sample.y) == len(rows.y) else pd.RangeIndex(len(rows.y))
    y = rows.y.astype(np.intp) if sample.classes else rows.y
    own = replace(sample, x=rows.x[:, intercept:], y=y, weights=rows.weights, labels=labels)
    return Converted(fit, own, coefficients=coefficients)


def plain(model: Part) -> FittedModel:
    """Convert the result of `lm` or `glm`."""
    if not (model["model"] and model["qr"]["qr"] and model["fitted.values"]):
        raise InputError(
            "Its model frame, decomposition or fitted values were removed. Save the whole fit, "
            "made with model = TRUE."
        )
    encoder = _encoder(model)
    rows, widths = _observations(model, encoder)
    origin, solution = _origin(model, encoder, widths), _solution(model)
    if "glm" not in model.classes:
        return LinearModel.of(_checked(LinearEstimate(rows, solution, rows.weights), model), origin)
    working, steps = model["weights"].numbers(len(rows.y)), int(model["iter"].one)
    estimate = GeneralizedEstimate(
        rows, solution, working, _family(model), _rule(model), steps, model["converged"].one
    )
    return GeneralizedLinearModel.of(_checked(estimate, model), origin)


def _family(model: Part) -> Family:
    name, link = model["family"]["family"].one, model["family"]["link"].one
    check_supported("family", name, list(DISTRIBUTIONS))
    check_supported("link", link, list(LINKS))
    scores, means = model["linear.predictors"].numbers(), model["fitted.values"].numbers()
    with np.errstate(all="ignore"):
        if scores.shape == means.shape and not np.allclose(LINKS[link].mean(scores), means, EXACT):
            raise InputError(f"Its link is named {link!r}, but is not R's link of that name.")
    return Family(name, link)


def _rule(model: Part) -> StoppingRule:
    control = model["control"]
    return StoppingRule.of(control["epsilon"].one, int(control["maxit"].one), None)


def _encoder(model: Part) -> Encoder:
    # A glm keeps its whole table. The model frame has only some rows, and some columns.
    whole = "data.frame" in model["data"].classes
    table = model["data"].table() if whole else model["model"].table().iloc[:0]
    return SavedFormula.of(model["terms"], model["xlevels"], table).encoder(model["contrasts"])


def _observations(model: Part, encoder: Encoder) -> tuple[Observations, tuple[int, ...]]:
    """Make the model matrix from R's model frame, and count the columns of each term."""
    frame, terms = list(model["model"]), encoder.terms
    values = {at: _variable(frame[at], encoder, at) for at in terms.predictors}
    names = [coding.names_of(term, values, terms) for term in encoder.layout]
    labels = coefficient_names([name for own in names for name in own], terms.intercept)
    check_same("columns", labels, model["coefficients"].names)
    is_glm, response = "glm" in model.classes, frame[0].numbers()
    count = len(response)
    columns = [np.ones(count)] * terms.intercept
    columns += [column for term in encoder.layout for column in coding.columns_of(term, values)]
    y, weights, trials = response.reshape(-1), model["prior.weights" if is_glm else "weights"], None
    if is_glm:
        if not model["y"]:
            raise InputError("Its response was removed. Save a fit made with y = TRUE.")
        y, trials = model["y"].numbers(count), response.sum(1) if response.size > count else None
    is_weighted = bool(model["model"]["(weights)"]) or trials is not None
    rows = Observations(
        np.array(columns).reshape(-1, count).T,
        labels,
        terms.intercept,
        y.reshape(count),
        weights.numbers(count) if is_weighted else None,
        model["offset"].numbers(count) if model["offset"] else None,
        trials,
    )
    return rows, tuple(map(len, names))


def _variable(column: Part, encoder: Encoder, at: int) -> coding.VariableValue:
    if factor := encoder.levels.get(at):
        return replace(factor, codes=pd.Index(factor.values).get_indexer(pd.Index(column.values)))
    values = column.numbers()
    if values.size == len(values):
        return Numbers(values.reshape(-1))
    suffixes = column.labels(1) or tuple(str(number + 1) for number in range(values.shape[1]))
    return Basis(suffixes, lambda: values.T)


def _solution(model: Part) -> LeastSquares:
    rank, decomposition = int(model["rank"].one), model["qr"]
    return LeastSquares(
        model["coefficients"].numbers(),
        decomposition["pivot"].integers()[:rank] - 1,
        np.triu(decomposition["qr"].numbers()[:rank, :rank]),
        model["effects"].numbers()[:rank],
    )


def _checked(estimate: Any, model: Part) -> Any:
    """R's fitted values show whether its columns and its link are those that their names say."""
    in_r: FloatArray = model["fitted.values"].numbers()
    size = max(
        np.abs(in_r).max(), (np.abs(estimate.kept_x) @ abs(estimate.kept_coefficients)).max()
    )
    if not np.abs(estimate.fitted - in_r).max() <= 100 * EXACT * size:
        raise InputError("Its coefficients do not give its fitted values, so it was changed in R.")
    return estimate


def _origin(model: Part, encoder: Encoder, widths: tuple[int, ...]) -> Origin:
    call, terms = model["call"], encoder.terms
    arguments: dict[str, Any] = {"family": _family(model)} if "glm" in model.classes else {}
    arguments["data"] = None
    for name in ("subset", "weights", "offset"):
        if call[name]:
            arguments[name] = _text(call[name].value, name)
    offset = arguments.get("offset", False)
    labels, omitted, complete = model["model"].table().index, model["na.action"], None
    if omitted:
        complete = np.ones(len(labels) + len(omitted.values), bool)
        complete[omitted.integers() - 1] = False
        every = np.empty(len(complete), object)
        every[complete] = (labels + 1 if isinstance(labels, pd.RangeIndex) else labels).map(str)
        every[~complete] = omitted.names
        is_counted = every.tolist() == [str(number + 1) for number in range(len(every))]
        labels = pd.RangeIndex(len(every)) if is_counted else pd.Index(every)
    return Origin(
        ModelCall("glm" if "glm" in model.classes else "lm", terms.formula, arguments),
        terms.variables[0].name if terms.variables[0].kind == "name" else terms.variables[0].label,
        terms_with_widths(encoder, widths),
        FormulaReader(encoder, offset == "offset" or offset),
        labels,
        complete,
        pads="exclude" in omitted.classes,
    )


def _text(argument: RValue, name: str) -> str:
    """Write an argument of the call. Its own name stands in for a vector."""
    return deparsed(argument) if argument.type in ("symbol", "language") else name
