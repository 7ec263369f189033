"""The final fit of `train` without its rows: what needs them is worked out before they go."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.models.data.readers import ColumnReader, TermReader
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Fit, Model, Sample
from pycaretfolds.models.rpart.bagging import Bag, Bags
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.rpart.model import PrunedTrees
from pycaretfolds.rbase.factor import Factor, without_rows
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.saved.left_out import LEFT_OUT, NOT_SAVED, LeftOut
from pycaretfolds.saved.schema import GuardedSchema
from pycaretfolds.training.train.bounds import Limits
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.pipeline import Transform

_NO_ROWS: Any = LeftOut(0)


@dataclass(frozen=True)
class Method:
    """All that predicting asks of a `Model`."""

    name: str
    has_probabilities: bool
    input_kind: str


@dataclass(frozen=True, eq=False)
class StoredFit:
    """`inputs` name the columns that `reader` makes, and `schema` those after `transform`."""

    method: Method
    fit: Fit
    schema: Schema
    inputs: tuple[str, ...]
    reader: TermReader | ColumnReader
    transform: Transform | None
    classes: Factor | None
    by_formula: bool
    limits: Limits | None
    stand_ins: tuple[str, ...] | None
    importance: pd.DataFrame | None
    final_model: Any

    @classmethod
    def of(cls, final: FinalFit) -> "StoredFit":
        if isinstance(final, LoadedFit):
            return final.stored
        model, importance, final_model = final.model, None, LEFT_OUT
        rowless = replace(final, table=_NO_ROWS, raw_response=None)
        # A model that predicts is worth saving even if it has no answer to one of these.
        with gathering_warnings():
            with contextlib.suppress(InputError):
                importance = rowless.importance(True, True)[0]
            with contextlib.suppress(InputError):
                final_model = final.final_model()
        return cls(
            method=Method(model.name, model.has_probabilities, model.input_kind),
            fit=final.fit,
            schema=Schema.of(final.sample),
            inputs=final.response.names,
            reader=final.reader,
            transform=final.transform,
            classes=None if final.classes is None else without_rows(final.classes),
            by_formula=final.by_formula,
            limits=final.limits,
            stand_ins=final.stand_ins,
            importance=importance,
            final_model=final_model,
        )

    def restored(self) -> "LoadedFit":
        schema = self.schema
        return LoadedFit(
            model=cast(Model, self.method),
            fit=self.fit,
            sample=Sample(
                LEFT_OUT,
                _NO_ROWS,
                schema.names,
                source=schema.source,
                factor_of=schema.source.factor_of,
            ),
            transform=self.transform,
            reader=self.reader,
            classes=self.classes,
            table=LEFT_OUT,
            response=Sample(LEFT_OUT, LEFT_OUT, self.inputs),
            by_formula=self.by_formula,
            limits=self.limits,
            raw_response=None,
            omits_rows=False,
            stand_ins=self.stand_ins,
            stored=self,
        )


@dataclass(frozen=True, eq=False)
class LoadedFit(FinalFit):
    """It predicts by the very code of the fit that was saved."""

    stored: StoredFit

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any:
        if newdata is None:
            raise InputError(NOT_SAVED)
        return super().predict(newdata, type, na_action, seed)

    def _rows(self, table: pd.DataFrame, na_action: str, explicit: bool) -> tuple[Any, pd.Index]:
        x, index = super()._rows(table, na_action, explicit)
        cast(GuardedSchema, self.stored.schema).check(x)
        return x, index

    def final_model(self) -> Any:
        return self.stored.final_model

    def importance(self, use_model: bool, nonpara: bool) -> tuple[pd.DataFrame, str]:
        if not use_model or self.stored.importance is None:
            raise InputError(
                "Ranking each predictor on its own needs the training rows, which a model file "
                "leaves out. Use filterVarImp(x, y), or call varImp before saving."
            )
        return self.stored.importance.copy(), self.model.name


@dataclass(frozen=True, eq=False)
class StoredTree:
    """The tree has all its surrogates, as it cannot be grown again when new rows have gaps."""

    tree: GrownTree
    stand_ins: Any

    @classmethod
    def of(cls, fit: PrunedTrees) -> Self:
        return cls(fit.in_full(), fit.stand_ins)

    def restored(self) -> PrunedTrees:
        return PrunedTrees(self.tree, self.stand_ins, LEFT_OUT)


@dataclass(frozen=True, eq=False)
class StoredBag:
    """Likewise for bagged trees."""

    trees: Sequence[GrownTree]
    classes: tuple[str, ...]

    @classmethod
    def of(cls, fit: Bag) -> Self:
        return cls(fit.in_full, fit.bags.sample.classes)

    def restored(self) -> Bag:
        sample = Sample(LEFT_OUT, LEFT_OUT, (), self.classes)
        return Bag(tuple(self.trees), Bags(sample, LEFT_OUT, LEFT_OUT, LEFT_OUT))
