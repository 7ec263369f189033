"""lm, glm and their generics beside R's and statsmodels'."""

from functools import partial

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
import tables
from glum import GeneralizedLinearRegressor
from measure import Case, InR
from sklearn.linear_model import LogisticRegression

import pycaretfolds as pcf

R_LOOP = """mean(sapply(createFolds(x$y, 10), function(fold) {
    RMSE(predict(lm(y ~ ., x[-fold, ]), x[fold, ]), x$y[fold])
}))"""


def written_out(table):
    return "y ~ " + " + ".join(tables.predictors(table))


def loop(make):
    """statsmodels is given its folds. Ours and R draw theirs inside the timing."""
    table = make()
    splits, formula = list(pcf.createFolds(table["y"], 10, seed=1).splits()), written_out(table)

    def ours():
        errors = []
        for fold in pcf.createFolds(table["y"], 10, seed=1).values():
            model, test = pcf.lm("y ~ .", table.iloc[-fold]), table.iloc[fold]
            errors.append(pcf.RMSE(pcf.predict(model, test), test["y"]))
        return np.mean(errors)

    def with_statsmodels():
        errors = []
        for train, held_out in splits:
            model, test = smf.ols(formula, table.iloc[train]).fit(), table.iloc[held_out]
            errors.append(pcf.RMSE(model.predict(test), test["y"]))
        return np.mean(errors)

    return {"ours": ours, "R loop": InR(R_LOOP, table), "statsmodels": with_statsmodels}


def summarised(make, is_glm):
    table = make()
    family, formula = "binomial" if is_glm else "gaussian", written_out(table)
    coded = table.assign(y=table["y"].cat.codes) if is_glm else table
    peer = partial(smf.glm, family=sm.families.Binomial()) if is_glm else smf.ols

    def ours():
        model = pcf.glm("y ~ .", family, table) if is_glm else pcf.lm("y ~ .", table)
        return pcf.summary(model).coefficients["Std. Error"]

    def with_statsmodels():
        peer(formula, coded).fit().pvalues  # noqa: B018 - its glm stops elsewhere than R's

    call = "glm(y ~ ., binomial, x)" if is_glm else "lm(y ~ ., x)"
    return {
        "ours": ours,
        "R": InR(f"coef(summary({call}))[, 2]", table),
        "statsmodels": with_statsmodels,
    }


def on_a_fit(make, is_glm, ours, in_r):
    """Both sides fit inside the timing, then use the fit."""
    table = make()
    fit = partial(pcf.glm, "y ~ .", "binomial") if is_glm else partial(pcf.lm, "y ~ .")
    call = "glm(y ~ ., binomial, x)" if is_glm else "lm(y ~ ., x)"
    return {"ours": lambda: ours(fit(table), table), "R": InR(f"m <- {call}; {in_r}", table)}


def logistic_training(make):
    """The peers are given their folds. Like `train`, they score each and then fit all rows."""
    table = make()
    ours = partial(pcf.train, "y ~ .", table, "glm", trControl=pcf.trainControl("cv", 5), seed=1)
    splits = list(ours().control.index.splits())

    def with_estimator(estimator):
        x, y = tables.predictors(table).to_numpy(), table["y"].cat.codes.to_numpy()
        for train, test in splits:
            np.mean((estimator.fit(x[train], y[train]).predict(x[test]) > 0.5) == y[test])
        estimator.fit(x, y)

    peers = {
        f"scikit-learn {solver}": LogisticRegression(C=np.inf, solver=solver)
        for solver in ("lbfgs", "newton-cholesky")
    }
    peers["glum"] = GeneralizedLinearRegressor(family="binomial", alpha=0)
    return {
        "ours": lambda: ours().results["Accuracy"].item(),
        **{name: partial(with_estimator, estimator) for name, estimator in peers.items()},
    }


USES = {
    "prediction intervals": (
        lambda m, table: pcf.predict(m, table, interval="prediction")["upr"],
        "unname(predict(m, x, interval = 'prediction')[, 3])",
    ),
    "anova": (lambda m, table: pcf.anova(m).iloc[1:, 1], "anova(m)[-1, 2]"),
    "cooks_distance": (lambda m, table: pcf.cooks_distance(m), "unname(cooks.distance(m))"),
    "confint": (lambda m, table: pcf.confint(m).iloc[:, 0], "confint(m)[, 1]"),
    "step": (lambda m, table: pcf.coef(pcf.step(m, trace=0)), "coef(step(m, trace = 0))"),
}


def cases():
    targets = {"R loop": 3, "statsmodels": 5}
    yield Case("A loop of lm and predict, Boston", "small", partial(loop, tables.boston), targets)
    for name, size, make in (
        ("Boston as pandas reads it", "small", tables.boston_from_pandas),
        ("500 with 10 levels", "small", partial(tables.with_factor, 500, 10)),
        ("100,000 x 20", "large", partial(tables.regression, 10**5, 20)),
    ):
        yield Case(f"A loop of lm and predict, {name}", size, partial(loop, make))
    for name, size, make, is_glm in (
        ("Boston", "small", tables.boston, False),
        ("200,000 x 30", "large", partial(tables.regression, 200_000, 30), False),
        ("Pima", "small", tables.pima, True),
        ("50,000 x 12", "large", partial(tables.classification, 50_000, 12), True),
    ):
        function = "glm" if is_glm else "lm"
        yield Case(
            f"{function} and summary, {name}", size, partial(summarised, make, is_glm), {"R": 3}
        )
        for use in ("anova", "confint", "step") if is_glm else (*USES,):
            if use != "confint" or is_glm:
                build = partial(on_a_fit, make, is_glm, *USES[use])
                yield Case(f"{function} and {use}, {name}", size, build, {"R": 3})
    build = partial(logistic_training, partial(tables.classification, 200_000, 30))
    targets = dict.fromkeys(["scikit-learn lbfgs", "scikit-learn newton-cholesky", "glum"], 2)
    yield Case("Logistic train, 200,000 x 30, 5 cv", "large", build, targets)
