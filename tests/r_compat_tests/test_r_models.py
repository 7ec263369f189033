"""Models that only R has, and models that R saved."""

import pickle

import numpy as np
import pytest

import pycaretfolds as ours
import r_compat
from pycaretfolds import InputError, trainControl
from r_compat import RUnavailableError, compare, read_train, session
from support.checks import assert_close
from support.datasets import dataset

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::r_compat.RWarning")]

CARS, IRIS, AIR = dataset("mtcars"), dataset("iris"), dataset("airquality")
CV = trainControl("cv", 3)
NNET = """function(data) {
    set.seed(1, sample.kind = "Rejection")
    fit <- train(Species ~ ., data, method = "nnet", preProcess = "range", tuneLength = 2,
                 trControl = trainControl("cv", 3), maxit = 20)
    list(fit$results, predict(fit, data, type = "prob"), varImp(fit)$importance)
}"""


def test_nnet_is_carets_own_and_sits_beside_a_python_model(in_r, capfd):
    results, probabilities, importance = in_r(NNET, IRIS)
    options = {"trControl": CV, "seed": 1}
    net = r_compat.train("Species ~ .", IRIS, "nnet", "range", tuneLength=2, maxit=20, **options)
    net = pickle.loads(pickle.dumps(net))
    both = ours.resamples({"nnet": net, "lda": ours.train("Species ~ .", IRIS, "lda", **options)})

    assert capfd.readouterr().out == ""
    assert_close(net.results, results)
    assert_close(net.predict(IRIS, "prob"), probabilities)
    for varImp in (ours.varImp, r_compat.varImp):
        assert_close(varImp(net).importance, importance)
    assert_close(both.scores("Kappa")["nnet"].mean(), net.results["Kappa"][net.bestTune.index[0]])
    assert "Pre-processing: re-scaling to [0, 1] (4)" in str(net)
    assert "network with" in str(net.finalModel)
    assert net.preProcess.ranges["Sepal.Length"].tolist() == [4.3, 7.9]


def test_r_talks_when_asked(capsys):
    r_compat.train("mpg ~ wt", CARS, "lm", trControl=trainControl("cv", 2, verboseIter=True))
    assert "+ Fold2: intercept=TRUE" in capsys.readouterr().out


def test_failed_fits_are_listed():
    index = {"Whole": np.arange(0, 150, 2), "Tiny": [0, 1, 50, 51, 100, 101]}
    fit = r_compat.train("Species ~ .", IRIS, "qda", trControl=trainControl(index=index))

    assert fit.failures["Resample"].tolist() == ["Tiny"]
    assert "too small" in fit.failures["error"][0]


def test_predict_treats_missing_values_and_columns_as_ours_does():
    options = {"trControl": CV, "na_action": "na.omit", "seed": 1}
    fits = [side.train("Temp ~ Ozone", AIR, "lm", **options) for side in (ours, r_compat)]

    for new, rule in [(AIR, "na.omit"), (AIR, "na_pass"), (None, None)]:
        compare(*(fit.predict(new, na_action=rule) for fit in fits)).raise_for_mismatch()
    with pytest.raises(InputError, match="lacks the predictor 'Ozone'"):
        fits[1].predict(AIR[["Wind"]])


def test_a_missing_package_is_an_error_with_the_command():
    absent = [m for m in ("C5.0", "mlpKerasDecay") if not all(session.call("method_packages", m))]
    with pytest.raises(RUnavailableError, match=r"needs the R package '\w+'.* Install it: \w+"):
        r_compat.train("Species ~ .", IRIS, absent[0])


def test_misspellings_suggest_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'nnet'"):
        r_compat.train("mpg ~ wt", CARS, "nnett")
    with pytest.raises(TypeError, match="Did you mean 'tuneLength'"):
        r_compat.train("mpg ~ wt", CARS, "lm", tuneLenght=2)


def saved(in_r, path, call, data):
    code = f"function(d, path) {{set.seed(1, sample.kind = 'Rejection'); saveRDS({call}, path)}}"
    in_r(code, data, str(path))
    return read_train(path)


def test_a_saved_run_is_compared_with_its_port(in_r, tmp_path):
    call = "train(mpg ~ ., d, method = 'knn', trControl = trainControl('repeatedcv', 3, 2))"
    old = saved(in_r, tmp_path / "旧 'run'.rds", call, CARS)
    ports = [
        ours.train("mpg ~ .", CARS, "knn", trControl=trainControl("repeatedcv", 3, 2), seed=seed)
        for seed in (1, 2)
    ]

    compare(ports[0], old).raise_for_mismatch()
    assert not compare(ports[1], old)
    assert str(old) == str(ports[0])
    assert_close(old.predict(CARS), ports[0].predict(CARS))
    assert ours.resamples([ports[0], old]).diff().statistics["estimate"].abs().max() < 1e-12


@pytest.mark.parametrize(
    "call",
    [
        "train(d[-1], d$mpg, 'lm', trControl = trainControl('cv', 3, returnData = FALSE))",
        "train(as.matrix(d[-1]), d$mpg, 'knn', trControl = trainControl('none'))",
        "train(mpg ~ ., d, method = 'rf', ntree = 9, trControl = trainControl('oob'))",
        "train(recipes::recipe(mpg ~ ., d), d, method = 'lm', trControl = trainControl('cv', 3))",
    ],
)
def test_other_kinds_of_saved_run_print_and_predict(in_r, tmp_path, call):
    path = tmp_path / "fit.rds"
    old = saved(in_r, path, call, CARS)
    expected = in_r("function(path, d) predict(readRDS(path), d[-1])", str(path), CARS)

    assert "32 samples" in str(old)
    assert_close(old.predict(CARS.iloc[:, 1:]), expected)


def test_other_files_are_refused(in_r, tmp_path):
    (tmp_path / "text.rds").write_text("x,y")
    with pytest.raises(InputError, match="but it holds a lm"):
        saved(in_r, tmp_path / "lm.rds", "lm(d)", CARS)
    with pytest.raises(InputError, match="text.rds: R cannot read it"):
        read_train(tmp_path / "text.rds")
    with pytest.raises(InputError, match="no such file"):
        read_train(tmp_path / "absent.rds")


def test_a_pickled_r_model_is_compared_where_there_is_no_r(run_python, tmp_path):
    report = r_compat.verify(ours.train, "mpg ~ wt", CARS, "lm", trControl=CV)
    (tmp_path / "report.pickle").write_bytes(pickle.dumps(report))
    script = """
        import os, pickle, sys
        sys.modules["rpy2"] = None
        from r_compat import compare
        with open(os.environ["REPORT"], "rb") as file:
            report = pickle.load(file)
        print(compare(report.ours, report.theirs).verdict, len(pickle.dumps(report)) > 0)
    """
    done = run_python(script, REPORT=str(tmp_path / "report.pickle"))
    # The stream, and the predictions from shuffled columns, need the call and not just its results.
    assert done.stdout == f"Match in all {len(report.checks) - 2} quantities True\n"
