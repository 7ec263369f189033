"""What the twins of direct calls share: running R's function, and its fit, which stays in R."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, na_action_of, r_name
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.stream import Seed
from r_compat.objects import RObject
from r_compat.twins.inputs import Labels, table_of, vector_of, without_none
from r_compat.twins.linear_models import by_label, per_row_argument, subset_argument
from r_compat.twins.packages import require_package
from r_compat.twins.settings import drawing_from, run


@dataclass(frozen=True)
class RFunction:
    """One of R's model functions. `parts`, `prepare` and `methods` name functions in R/.

    `parts` lists what is compared of a fit, and `prepare` may change the list of arguments first.
    `methods` has any stand-ins for R's "predict", "varImp", "coef" and "summary".
    """

    package: str
    name: str
    parts: str
    prepare: str | None = None
    methods: Mapping[str, str] = field(default_factory=dict)
    x_as_matrix: bool = False
    text_as_factors: bool = False
    #: Whether it makes its own classes of a formula's response of text, from the rows that it uses.
    takes_text_response: bool = False

    def run(self, /, **arguments: Any) -> "RFit":
        """Call it on a formula and data, or x and y, with the arguments that are not None."""
        require_package(self.package, self.name)
        inputs, table = self._inputs(arguments)
        for name, read in (("weights", per_row_argument), ("subset", subset_argument)):
            arguments[name] = read(arguments.get(name), name, table)
        with drawing_from(arguments.pop("seed", None)):
            found = run("direct_fit", spec=asdict(self), arguments=inputs | for_r(arguments))
        outcome = inputs.get("y", table[found["response"][0]] if "response" in found else None)
        labels = Labels.of() if outcome is None else Labels.of(outcome)
        origin = Origin(
            self, table, "formula" in inputs, list(found["predictors"]), found["columns"], labels
        )
        return RFit.of(found, origin)

    def _inputs(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], pd.DataFrame]:
        """Take the data out of `arguments`."""
        places = [arguments.pop(name, None) for name in ("formula", "x", "y", "data")]
        if len(given := [value for value in places if value is not None]) != 2:
            raise InputError(f"{self.name} needs a formula and data, or x and y.")
        if isinstance(given[0], str):
            table = table_of(given[1], "data")
            return {"formula": given[0], "data": table}, table
        table = table_of(given[0], "x")
        return {"x": table, "y": vector_of(given[1], "y")}, table


def for_r(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Spell arguments as R does, leaving out those that are None."""
    given = without_none({r_name(name): value for name, value in arguments.items()})
    rule = given.get("na.action", "na.rpart")
    if getattr(rule, "__name__", rule) in ("na.roughfix", "na_roughfix"):
        given["na.action"] = "na.roughfix"
    elif rule != "na.rpart":
        given["na.action"] = na_action_of(rule).replace("exclude", "omit")
    return given


@dataclass(frozen=True, eq=False)
class Origin:
    """A fit's function and table. `columns` has the `predictors` as R had them, with no rows."""

    function: RFunction
    table: pd.DataFrame
    by_formula: bool
    predictors: list[str]
    columns: RObject
    labels: Labels

    @property
    def spec(self) -> dict[str, object]:
        return asdict(self.function) | {"by_formula": self.by_formula}

    def part(self, value: Any) -> Any:
        """Label what R marked with `per_row`, and unwrap a single value."""
        if isinstance(value, dict) and list(value) == ["per_row"]:
            return self.per_row(value["per_row"], self.table.index)
        return value.item() if isinstance(value, np.ndarray) and value.shape == (1,) else value

    def per_row(self, values: Any, index: pd.Index) -> Any:
        """Give R's answers the caller's labels: by position, or by R's names if rows were lost."""
        if isinstance(values, dict):
            parts = {name: self.per_row(part, index) for name, part in values.items()}
            return RResult(_with_underscores(parts), None)
        if getattr(values, "ndim", 0) not in (1, 2):
            return values
        found: Any = pd.DataFrame(values) if values.ndim == 2 else pd.Series(values)
        if found.ndim == 2:
            found = found.rename(columns=self.labels.one)
        else:
            found = pd.Series(self.labels.vector(found.values), found.index, name="pred")
        names = [str(name).partition(".")[0] for name in found.index]
        is_named = not isinstance(found.index, pd.RangeIndex) and all(map(str.isdigit, names))
        if is_named and max(map(int, names), default=0) <= len(index):
            return by_label(found, index)
        return found.set_axis(index) if len(found) == len(index) else values


def _with_underscores(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace(".", "_"): value for name, value in parts.items()}


@dataclass(frozen=True, eq=False, repr=False)
class RResult(Printable):
    """A result of R's. Each of its ``parts`` is an attribute too."""

    parts: Mapping[str, Any]
    printout: str | None

    def verified_parts(self) -> Mapping[str, Any]:
        return self.parts

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["parts"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __str__(self) -> str:
        return str(self.parts) if self.printout is None else self.printout


@dataclass(frozen=True, eq=False, repr=False)
class RFit(RResult):
    """A model that R fitted, for the generics in r_compat. Its parts and printout need no R."""

    fit: RObject
    origin: Origin

    @classmethod
    def of(cls, found: Mapping[str, Any], origin: Origin) -> "RFit":
        parts = {name: origin.part(value) for name, value in found["parts"].items()}
        return cls(_with_underscores(parts), found["printout"][0], found["fit"], origin)

    def call(self, function: str, /, **options: Any) -> Any:
        """Run a generic or a function in R/ on this fit.

        If it returns `list(parts, printout)`, that becomes an `RResult`.
        """
        found = self._run("direct_generic", function, options)
        if isinstance(found, dict) and list(found) == ["parts", "printout"]:
            parts = {name: self.origin.part(value) for name, value in found["parts"].items()}
            return RResult(_with_underscores(parts), found["printout"][0])
        return self.origin.part(found)

    def changed(self, function: str, /, **options: Any) -> "RFit":
        """Run a function that returns another fit of the same kind."""
        return RFit.of(self._run("changed_fit", function, options), self.origin)

    def predict(
        self, newdata: object = None, *args: object, seed: Seed = None, **options: Any
    ) -> Any:
        if args:
            raise InputError('Name the arguments of R\'s predict, as in type="class".')
        origin = self.origin
        table = None if newdata is None else table_of(newdata, "newdata")
        with drawing_from(seed):
            found = self._run(
                "direct_prediction", "predict", options, columns=origin.columns, newdata=table
            )
        return origin.per_row(found, (origin.table if table is None else table).index)

    def varImp(self, scale: bool = True, **options: Any) -> pd.DataFrame:
        table: pd.DataFrame = self.call("varImp", scale=None if scale else False, **options)
        return table.rename(columns=self.origin.labels.one)

    def summary(self, **options: Any) -> Any:
        has_own = "summary" in self.origin.function.methods
        return self.call("summary", **options) if has_own else self

    def _run(self, runner: str, function: str, options: Mapping[str, Any], **more: object) -> Any:
        what = self.origin.function.methods.get(function, function)
        spec, arguments = self.origin.spec, for_r(options)
        return run(runner, spec=spec, fit=self.fit, what=what, arguments=arguments, **more)


def r_fit(fit: object, name: str = "object") -> RFit:
    """Check for a model that was called directly in R."""
    if not isinstance(fit, RFit):
        advice = " To verify, pass the report of the call that made it."
        raise argument_error(name, "a model that r_compat fitted", type(fit).__name__, advice)
    return fit
