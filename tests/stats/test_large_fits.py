"""Fits that are large enough to be factored in blocks of rows."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import anova, coef, glm, lm, vcov
from pycaretfolds.core.tolerances import EXACT

ROWS, WAVES = 9000, 8
IN_R = """function(x, y) {
    i <- seq_len(x)
    d <- as.data.frame(sin(outer(i, 1:8)))
    d$sum <- d$V1 + d$V2
    d$late <- as.numeric(i > 8500)
    d$y <- as.numeric(d$V1 - d$V3 + 2 * cos(i^2 %% 97) > 0)
    m <- if (y == "lm") lm(y ~ ., d, weights = i %% 3) else glm(y ~ ., binomial, d, i %% 3)
    list(coef = unname(coef(m)), variances = unname(diag(vcov(m))), terms = anova(m)[-1, 2])
}"""


@pytest.mark.parametrize("function", ["lm", "glm"])
def test_a_column_that_is_aliased_and_one_that_starts_late(r, function):
    i = np.arange(1, ROWS + 1)
    table = pd.DataFrame({f"V{wave}": np.sin(i * wave) for wave in range(1, WAVES + 1)})
    table = table.assign(sum=table["V1"] + table["V2"], late=(i > 8500) * 1.0)
    table["y"] = (table["V1"] - table["V3"] + 2 * np.cos(i**2 % 97) > 0) * 1.0
    fit, family = (lm, {}) if function == "lm" else (glm, {"family": "binomial"})
    with pytest.warns(UserWarning, match="sum"):
        model = fit("y ~ .", data=table, weights=i % 3, **family)

    theirs = r(IN_R, ROWS, function)
    np.testing.assert_allclose(coef(model), theirs["coef"], EXACT, EXACT)
    np.testing.assert_allclose(np.diag(vcov(model)), theirs["variances"], EXACT)
    np.testing.assert_allclose(anova(model).iloc[1:, 1], theirs["terms"], EXACT, EXACT)
