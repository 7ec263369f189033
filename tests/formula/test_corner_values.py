"""How far the corners of test_corners.py are from R: each is R's matrix for a plainer formula."""

import pandas as pd
import pytest

from pycaretfolds import model_matrix
from support.checks import assert_close

NUMBERS = pd.DataFrame({"x": [-1.0, 1, 2], "d": [1.0, 4, 9]})
PLAINER = {
    "~ factor(log(x))": "~ factor(ifelse(x > 0, log(abs(x)), NA))",
    "~ ifelse(x < 5, x > 0, 2)": "~ as.numeric(ifelse(x < 5, x > 0, 2))",
    "~ sqrt(d)": "~ sqrt(as.numeric(d))",
}


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("formula", PLAINER)
def test_each_corner_has_rs_values_for_the_plainer_formula(r, formula):
    code = "function(f, d) as.data.frame(model.matrix(as.formula(f), d))"
    data = NUMBERS.assign(d=pd.to_timedelta(NUMBERS["d"], unit="s"))
    assert_close(model_matrix(formula, data), r(code, PLAINER[formula], NUMBERS))
