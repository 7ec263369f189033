"""What pROC's functions return, and how each prints."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.formatting import format_p_values
from pycaretfolds.rbase.printing import named_vector, one_number, padded_numbers

CONTROL, CASE, MISSING = 0, 1, -1
_ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


def _shown(area: float, percent: bool) -> str:
    """Areas often end in a 5, which R rounds to even after scaling."""
    scale = 10 ** (3 - int(f"{area:e}".partition("e")[2]))
    return one_number(round(area * scale) / scale) + "%" * percent


class Auc(float):
    """The area under a curve: a float that prints as in R, and knows its ``roc``."""

    roc: "Roc"

    def __repr__(self) -> str:
        return f"Area under the curve: {_shown(self, self.roc.percent)}"


class CiAuc(tuple[float, float, float]):
    """The lower bound, the area and the upper bound, which print as in R."""

    conf_level: float
    percent: bool

    @classmethod
    def of(cls, values: FloatArray, conf_level: float, percent: bool) -> Self:
        found = cls(values.tolist())
        found.conf_level, found.percent = conf_level, percent
        return found

    def __repr__(self) -> str:
        lower, _, upper = (_shown(value, self.percent) for value in self)
        return f"{one_number(100 * self.conf_level)}% CI: {lower}-{upper} (DeLong)"


@dataclass(frozen=True, eq=False)
class RocRows:
    """The rows behind a curve. `classes` are 0 for a control, 1 for a case and -1 if missing.

    `levels` name the two, and `scores` are NaN where missing. `names` are the response's and the
    predictor's, unless the two groups came apart. Only a formula gives the rows `labels`.
    """

    classes: IntArray
    scores: FloatArray
    levels: tuple[str, str]
    names: tuple[str, str] | None
    labels: pd.Index | None = None

    def scores_of(self, kind: int) -> FloatArray:
        """Return the scores of the controls or of the cases, leaving out the missing."""
        return self.scores.compress((self.classes == kind) & (self.scores == self.scores))


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Printable):
    """A ROC curve, with a point for each of its ``thresholds``, from the least specific.

    ``direction`` is "<" if controls score lower than cases, and ">" if they score higher.
    """

    rows: RocRows
    direction: str
    percent: bool
    thresholds: FloatArray
    sensitivities: FloatArray
    specificities: FloatArray
    area: float
    ci: CiAuc | None = None

    @property
    def auc(self) -> Auc:
        """The area under the curve."""
        found = Auc(self.area)
        found.roc = self
        return found

    @property
    def levels(self) -> tuple[str, str]:
        """The controls' class, then the cases'."""
        return self.rows.levels

    @property
    def controls(self) -> FloatArray:
        """The controls' scores."""
        return self.rows.scores_of(CONTROL)

    @property
    def cases(self) -> FloatArray:
        """The cases' scores."""
        return self.rows.scores_of(CASE)

    @property
    def full_scale(self) -> int:
        """A perfect sensitivity: 1, or 100 in percent."""
        return 100 if self.percent else 1

    def __str__(self) -> str:
        controls, cases = f"{len(self.controls)} controls", f"{len(self.cases)} cases"
        call = "roc.default(controls = controls, cases = cases)"
        if self.rows.names is not None:
            response, predictor = self.rows.names
            controls = f"{predictor} in {controls} ({response} {self.levels[0]})"
            cases = f"{cases} ({response} {self.levels[1]})"
            call = f"roc.default(response = {response}, predictor = {predictor})"
            if self.rows.labels is not None:
                call = f"roc.formula(formula = {response} ~ {predictor}, data = data)"
        lines = ["", "Call:", call, "", f"Data: {controls} {self.direction} {cases}."]
        return "\n".join(
            [*lines, *(repr(part) for part in (self.auc, self.ci) if part is not None)]
        )


def as_curve(value: object, name: str) -> Roc:
    """Check for a curve, or an area that knows its curve."""
    if isinstance(value, Roc | Auc):
        return value if isinstance(value, Roc) else value.roc
    raise InputError(
        f"`{name}` must be a ROC curve, but it is a {type(value).__name__}. "
        "Make one with roc(response, predictor)."
    )


@dataclass(frozen=True, eq=False, repr=False)
class RocTest(Printable):
    """DeLong's test of two areas, the ``estimate``.

    Paired curves give a Z ``statistic`` and ``conf_int``, an interval for the difference. Others
    give a t statistic on ``parameter`` degrees of freedom.
    """

    statistic: float
    p_value: float
    estimate: tuple[float, float]
    alternative: str
    conf_level: float
    conf_int: tuple[float, float] | None = None
    parameter: float | None = None

    @property
    def method(self) -> str:
        """The test's name."""
        return f"DeLong's test for two {'correlated ' if self.conf_int else ''}ROC curves"

    def __str__(self) -> str:
        [p_value] = format_p_values([self.p_value])
        parts = [f"{'Z' if self.conf_int else 'D'} = {one_number(self.statistic, 5)}"]
        if self.parameter is not None:
            parts.append(f"df = {one_number(self.parameter, 5)}")
        parts.append(f"p-value {p_value}" if p_value[0] == "<" else f"p-value = {p_value}")
        lines = ["", f"\t{self.method}", "", "data:  roc1 and roc2", ", ".join(parts)]
        relation = _ALTERNATIVES[self.alternative]
        lines.append(f"alternative hypothesis: true difference in AUC is {relation} 0")
        if self.conf_int:
            lines.append(f"{one_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(padded_numbers(self.conf_int)))
        areas = named_vector(["AUC of roc1", "AUC of roc2"], padded_numbers(self.estimate))
        return "\n".join([*lines, "sample estimates:", areas])
