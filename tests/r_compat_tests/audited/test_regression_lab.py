"""Parity tests, written by `pycaretfolds audit`. They need no R.

Each test is one line of the R script. It gives pycaretfolds the call's arguments and random stream,
and compares the result with R's. The .rds file beside this one holds the script's data.
"""

from pathlib import Path

import pytest

import pycaretfolds as pcf
from r_compat.auditing.parity_tests import RecordedCalls

SCRIPT = "scripts/regression_lab.R"
recorded = RecordedCalls(Path(__file__).with_suffix(".rds"))


@pytest.mark.parametrize("call", recorded.calls(1), ids=str)
def test_line_3_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ lstat + age", data=call["data"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(2), ids=str)
def test_line_5_summary(call):
    with call.as_in_r():
        ours = pcf.summary(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(3), ids=str)
def test_line_6_summary(call):
    with call.as_in_r():
        ours = pcf.summary(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(4), ids=str)
def test_line_6_coef(call):
    with call.as_in_r():
        ours = pcf.coef(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(5), ids=str)
def test_line_7_confint(call):
    with call.as_in_r():
        ours = pcf.confint(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(6), ids=str)
def test_line_8_predict(call):
    with call.as_in_r():
        ours = pcf.predict(call["object"], newdata=call["newdata"], interval="prediction")
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(7), ids=str)
def test_line_9_hatvalues(call):
    with call.as_in_r():
        ours = pcf.hatvalues(call["model"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(8), ids=str)
def test_line_10_rstudent(call):
    with call.as_in_r():
        ours = pcf.rstudent(call["model"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(9), ids=str)
def test_line_11_rstandard(call):
    with call.as_in_r():
        ours = pcf.rstandard(call["model"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(10), ids=str)
def test_line_12_cooks_distance(call):
    with call.as_in_r():
        ours = pcf.cooks_distance(call["model"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(11), ids=str)
def test_line_13_residuals(call):
    with call.as_in_r():
        ours = pcf.residuals(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(12), ids=str)
def test_line_13_fitted(call):
    with call.as_in_r():
        ours = pcf.fitted(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(13), ids=str)
def test_line_14_vcov(call):
    with call.as_in_r():
        ours = pcf.vcov(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(14), ids=str)
def test_line_15_logLik(call):
    with call.as_in_r():
        ours = pcf.logLik(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(15), ids=str)
def test_line_15_deviance(call):
    with call.as_in_r():
        ours = pcf.deviance(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(16), ids=str)
def test_line_15_nobs(call):
    with call.as_in_r():
        ours = pcf.nobs(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(17), ids=str)
def test_line_15_BIC(call):
    with call.as_in_r():
        ours = pcf.BIC(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(18), ids=str)
def test_line_17_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ .", data=call["data"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(19), ids=str)
def test_line_18_vif(call):
    with call.as_in_r():
        ours = pcf.vif(call["mod"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(20), ids=str)
def test_line_19_update(call):
    with call.as_in_r():
        ours = pcf.update(call["object"], formula_="~. - age - indus")
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(21), ids=str)
def test_line_20_anova(call):
    with call.as_in_r():
        ours = pcf.anova(call["object"], call["arg2"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(22), ids=str)
def test_line_21_AIC(call):
    with call.as_in_r():
        ours = pcf.AIC(call["object"], call["arg2"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(23), ids=str)
def test_line_22_step(call):
    with call.as_in_r():
        ours = pcf.step(call["object"], direction="backward", trace=0)
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(24), ids=str)
def test_line_24_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ 1", data=call["data"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(25), ids=str)
def test_line_24_stepAIC(call):
    with call.as_in_r():
        ours = pcf.stepAIC(
            call["object"],
            scope={"upper": "~rm + lstat + crim"},
            direction="forward",
            trace=False,
        )
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(26, 27), ids=str)
def test_line_26_AIC(call):
    with call.as_in_r():
        ours = pcf.AIC(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(28), ids=str)
def test_line_29_set_seed(call):
    with call.as_in_r():
        ours = pcf.set_seed(1)
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(29), ids=str)
def test_line_30_sample(call):
    with call.as_in_r():
        ours = pcf.sample(506, size=253)
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(30, 32, 34), ids=str)
def test_line_32_lm(call):
    with call.as_in_r():
        ours = pcf.lm(call["formula"], data=call["data"], subset=call["subset"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(31, 33, 35), ids=str)
def test_line_33_predict(call):
    with call.as_in_r():
        ours = pcf.predict(call["object"], newdata=call["newdata"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(36), ids=str)
def test_line_35_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ rm", data=call["data"], subset="chas == 0", weights="1/lstat")
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(37), ids=str)
def test_line_36_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ rm", data=call["data"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(38), ids=str)
def test_line_38_lm(call):
    with call.as_in_r():
        ours = pcf.lm("medv ~ lstat + I(lstat^2)", data=call["data"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(39), ids=str)
def test_line_38_summary(call):
    with call.as_in_r():
        ours = pcf.summary(call["object"])
    call.assert_matches(ours)


@pytest.mark.parametrize("call", recorded.calls(40), ids=str)
def test_line_40_model_matrix(call):
    with call.as_in_r():
        ours = pcf.model_matrix("~factor(rad) + rm", data=call["data"])
    call.assert_matches(ours)
