"""A case as pycaretfolds runs it, with an answer shaped as R's is."""

import warnings
from functools import partial

import pycaretfolds
from pycaretfolds import CaretWarning, InputError, Stream, kfoldLM, train, trainControl
from sweep.in_r import ALONE


def ask_python(case):
    """Return our answer. Refusals go under `errors`; any other exception or warning is raised."""
    answer, stream = {"errors": {}}, Stream(case.seed)

    def attempt(stage, work):
        try:
            answer[stage] = work()
        except InputError as error:
            answer["errors"][stage] = str(error)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("always", CaretWarning)
        (_kfold if case.method == "kfoldLM" else _train)(case, stream, answer, attempt)
    answer["warnings"] = [str(warning.message) for warning in caught]
    return answer | {"last": stream.uniforms(1)}


def _train(case, stream, answer, attempt):
    tables, control = case.tables, case.control | {"savePredictions": "all"}
    if "summaryFunction" in control:
        control["summaryFunction"] = getattr(pycaretfolds, control["summaryFunction"])
    inputs = (case.formula, _data(case)) if case.formula else (tables.x, tables.y)
    arguments = case.arguments | {"trControl": trainControl(**control), "seed": stream}
    attempt("train", lambda: train(*inputs, case.method, **arguments))
    answer["after"] = stream.uniforms(1)
    if (fit := answer.get("train")) is None:
        return
    answer |= {"results": fit.results, "bestTune": fit.bestTune, "pred": fit.pred}
    answer |= {"index": fit.control.index, "failures": fit.failures}
    for stage in ("raw", "prob")[: 1 + fit.control.classProbs]:
        predict = partial(fit.predict, type=stage, **case.predict_arguments)
        attempt(stage + ALONE, partial(predict, tables.new.dropna(), seed=stream.copy()))
        attempt(stage, partial(predict, tables.new, seed=stream))


def _kfold(case, stream, answer, attempt):
    arguments = case.arguments | {"formula": case.formula, "seed": stream}
    attempt("train", lambda: kfoldLM(_data(case), **arguments))
    answer["after"] = stream.uniforms(1)
    if (fit := answer.get("train")) is None:
        return
    answer |= {"results": fit.results, "pred": fit.pred, "index": fit.folds.showing("train")}
    attempt("raw" + ALONE, lambda: fit.predict(case.tables.new.dropna()))
    attempt("raw", lambda: fit.predict(case.tables.new))


def _data(case):
    return case.tables.x.assign(y=case.tables.y.array)
