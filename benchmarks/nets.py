"""nnet, multinom and naive Bayes beside R's, and beside scikit-learn's nearest models."""

from functools import partial

import tables
from measure import Case, InR
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import pycaretfolds as pcf
from r_compat import session


def tuned(method, make, scheme):
    table = make()
    control = pcf.trainControl(*scheme)
    fit = partial(pcf.train, "y ~ .", table, method, trControl=control, seed=1)
    quiet = ", trace = FALSE" * (method in ("nnet", "multinom"))
    caret = f"""sort(train(y ~ ., x, method = "{method}"{quiet},
        trControl = trainControl({", ".join(map(repr, scheme))}))$results$Accuracy)"""
    contenders = {"ours": lambda: fit().results["Accuracy"].sort_values()}
    if method != "nb" or session.call("version_of", "klaR")[0]:  # see environments/klar.yml
        contenders["caret"] = InR(caret, table)
    if method == "multinom":
        grid, folds = {"C": [5, 5000, 1e12]}, fit().control.index
        search = GridSearchCV(LogisticRegression(solver="newton-cholesky"), grid, cv=folds)
        contenders["GridSearchCV"] = without_answer(
            search.fit, tables.predictors(table), table["y"]
        )
    return contenders


def without_answer(function, *arguments):
    def run():
        function(*arguments)

    return run


def three_classes(rows):
    table = tables.regression(rows, 10)
    return table.assign(y=table["y"].clip(-2, 2).floordiv(2).astype(int).astype("category"))


def network(make):
    table = make()
    return {
        "ours": lambda: pcf.nnet("y ~ .", table, size=5, decay=0.01, seed=1).value,
        "nnet": InR("nnet::nnet(y ~ ., x, size = 5, decay = 0.01, trace = FALSE)$value", table),
    }


def multinomial(make):
    table = make()
    code = "summary(nnet::multinom(y ~ ., x, Hess = TRUE, trace = FALSE))$AIC"
    return {"ours": lambda: pcf.summary(pcf.multinom("y ~ .", table)).AIC, "nnet": InR(code, table)}


def bayes(make):
    table = make()
    x, y = tables.predictors(table), table["y"]
    code = 'predict(e1071::naiveBayes(y ~ ., x), x, type = "raw")[, 1]'
    return {
        "ours": lambda: pcf.naiveBayes("y ~ .", table).predict(table, "raw").iloc[:, 0],
        "e1071": InR(code, table),
        "GaussianNB": without_answer(lambda: GaussianNB().fit(x, y).predict_proba(x)),
    }


def cases():
    pima, large = (
        ("Pima", tables.pima, "small"),
        ("10,000 x 10, 3 classes", partial(three_classes, 10**4), "large"),
    )
    huge = "100,000 x 10, 3 classes", partial(three_classes, 10**5), "large"
    for method, (name, make, size), folds in (
        *((method, pima, 10) for method in ("nnet", "multinom", "naive_bayes", "nb")),
        ("nnet", large, 3),
        ("multinom", large, 5),
        ("naive_bayes", huge, 5),
    ):
        build = partial(tuned, method, make, ("cv", folds))
        yield Case(f"train {method}, {name}, {folds} cv", size, build, {"caret": 3})
    for work, build, peer in (
        ("`nnet`, 5 hidden units", network, "nnet"),
        ("`multinom` and its summary", multinomial, "nnet"),
        ("`naiveBayes` and `predict`", bayes, "e1071"),
    ):
        for name, make, size in (pima, large):
            yield Case(f"{work}, {name}", size, partial(build, make), {peer: 3})
