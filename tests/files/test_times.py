"""R's Date and difftime keep their units, from each reader through formulas and models."""

import datetime

import pandas as pd
import pytest

import r_compat
from pycaretfolds import InputError, kfoldLM, lm, model_matrix, train, trainControl
from support.checks import assert_close

STAYS = """set.seed(1)
    d <- data.frame(day = as.Date("2023-01-01") + sample(400, 30), x = round(rnorm(30), 2),
        stay = as.difftime(sample(40, 30), units = "days"),
        wait = as.difftime(sample(900, 30), units = "hours"),
        at = .POSIXct(1.7e9 + sample(1e6, 30), "UTC"))
    d$end <- d$day + sample(20, 30, TRUE)
    d$y <- round(d$x + as.numeric(d$stay) / 9 - as.numeric(d$day) / 100, 2);"""
RMSE = """function(formula, method, rows = 1:3) {%s
    fit <- train(as.formula(formula), d, method, trControl = trainControl("cv", 3))
    c(fit$results$RMSE, predict(fit, d[rows, ]))
}"""


@pytest.fixture
def stays(saved_by_r, read):
    return read(saved_by_r(STAYS + "saveRDS(d, path)"), "d.rds")


def test_formulas_count_as_r_does(r, stays):
    terms = """day + stay + wait + at + I(stay > 14) + I(stay > wait) + I(stay + wait) + I(wait - 2)
        + I(2 * stay > wait) + I(-stay / 2 < -wait) + I(end - day > wait)
        + I(day + wait) + I(end - stay) + I(at + stay) + I(7 + day) + I(day > as.Date("2023-06-01"))
        + I(round(abs(stay)) > wait) + I(wait > mean(stay)) + I(pmin(stay, 20) + wait)
        + as.numeric(stay, units = "weeks") + as.numeric(end - day, "hours") + factor(stay > 9)"""
    theirs = r(f"function() {{{STAYS} model.matrix((~ {terms}), d)}}")
    ours = model_matrix(f"~ {terms}", stays)

    assert list(ours.columns) == list(theirs.columns)
    assert_close(ours, theirs)


@pytest.mark.parametrize("method", ["lm", "knn"])
def test_models_give_rs_scores_and_predictions(r, stays, method):
    formula = "y ~ day + stay + wait + x"
    theirs = r(RMSE % f"{STAYS} set.seed(2)", formula, method)
    fit = train(formula, stays, method, trControl=trainControl("cv", 3), seed=2)

    assert_close([*fit.results["RMSE"], *fit.predict(stays[:3])], theirs)


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx", "d.parquet"])
def test_a_date_is_days_from_every_reader(r, stays, read, tmp_path, name):
    table = stays[["day", "x"]].astype({"day": object})
    writer = {"d.csv": table.to_csv, "d.xlsx": table.to_excel, "d.parquet": table.to_parquet}[name]
    writer(tmp_path / f"saved{name}", index=False)
    ours = model_matrix("~ day", read((tmp_path / f"saved{name}").read_bytes(), name))

    assert ours["day"].tolist() == r(f"function() {{{STAYS} as.numeric(d$day)}}").tolist()


def test_new_rows_may_hold_the_same_times_in_other_types(stays):
    fit = train("y ~ day + stay", stays, "lm", trControl=trainControl("none"))
    days, lengths = stays["day"][:3].tolist(), stays["stay"][:3].tolist()
    expected = fit.predict(stays[:3])

    for stay in (lengths, pd.to_timedelta(lengths, unit="D")):
        assert_close(fit.predict(pd.DataFrame({"day": days, "stay": stay})), expected)
    with pytest.raises(InputError, match=r"must hold dates.*\.dt\.date"):
        fit.predict(pd.DataFrame({"day": pd.to_datetime(days), "stay": lengths}))


def test_new_times_that_all_fall_at_midnight_are_still_times(read):
    table = read("y,t\n1,2024-01-01 00:00\n3,2024-01-01 12:00\n5,2024-01-02 00:00\n")
    fit = train("y ~ t", table, "lm", trControl=trainControl("none"))

    assert fit.predict(read("t\n2024-01-03 00:00\n")).tolist() == pytest.approx([9])


def test_dates_that_are_no_calendar_day_keep_rs_numbers(saved_by_r, read):
    code = "saveRDS(data.frame(far = .Date(c(-135109, NA)), mean = .Date(c(0.5, Inf))), path)"
    table = read(saved_by_r(code), "d.rds")

    assert table["far"].tolist() == [datetime.date(1600, 2, 1), pd.NA]
    assert table["mean"].tolist() == [0.5, float("inf")]


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("pmax(stay, wait)", "mixes durations in 'days', 'hours'"),
        ('as.numeric(x, units = "days")', "only for a duration"),
        ('as.numeric(stay, units = "years")', "needs one of 'secs'"),
    ],
)
def test_units_that_do_not_apply_are_refused(stays, term, message):
    with pytest.raises(InputError, match=message):
        model_matrix(f"~ {term}", stays)


@pytest.mark.live
def test_r_gets_the_same_units_through_the_bridge(stays):
    formula = "y ~ day + I(stay > 14) + wait + I(stay > wait)"
    r_compat.verify(kfoldLM, stays, 3, formula, seed=1).raise_for_mismatch()
    r_compat.verify(lm, formula, stays).raise_for_mismatch()
