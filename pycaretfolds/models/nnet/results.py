"""What `nnet` and `multinom` return, and `train`'s finalModel for those methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.formula.parser import parse
from pycaretfolds.models.direct.fit import DirectFit, DirectResult
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.nnet.fitted import NetworkFit, garson_importance, winning_outputs
from pycaretfolds.models.nnet.kernel import ENTROPY, LINEAR, SOFTMAX
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.printing import named_vector, one_number, padded_numbers
from pycaretfolds.rbase.stream import Seed, drawing_from

_OPTION_OF_KIND = {
    LINEAR: " linear output units ",
    ENTROPY: " entropy fitting ",
    SOFTMAX: " softmax modelling ",
}


@dataclass(frozen=True, eq=False, repr=False)
class TrainedNetwork(DirectFit):
    """A network, the labels of its `outputs`, and its `targets` and answers for the `rows`."""

    fit: NetworkFit
    outputs: tuple[Any, ...]
    rows: pd.Index
    targets: FloatArray
    answers: FloatArray

    @staticmethod
    def fields_of(
        fit: NetworkFit, sample: Sample, targets: FloatArray, outputs: Sequence[Any] = ()
    ) -> dict[str, Any]:
        """Return the fields above. With classes, those name the outputs."""
        schema = Schema.of(sample)
        if schema.classes is not None:
            outputs = [schema.classes.values[code] for code in fit.seen]
        answers = fit.network.outputs(sample.x)
        fields = {"schema": schema, "fit": fit, "outputs": tuple(outputs), "rows": sample.labels}
        return fields | {"targets": targets, "answers": answers}

    @property
    def value(self) -> float:
        """The loss at the end, with the penalty."""
        return self.fit.network.loss

    @property
    def convergence(self) -> int:
        """1 if ``maxit`` ended the search, and else 0."""
        return int(not self.fit.network.converged)

    @property
    def fitted_values(self) -> "pd.Series[float] | pd.DataFrame":
        return self.fitted()

    def fitted(self) -> "pd.Series[float] | pd.DataFrame":
        """Return the outputs for the training rows."""
        return self._labelled(self.schema.label(self.rows), self.answers)

    def residuals(self) -> "pd.Series[float] | pd.DataFrame":
        """Return the targets less the outputs."""
        return self._labelled(self.schema.label(self.rows), self.targets - self.answers)

    def _labelled(
        self, rows: RowsToPredict, values: FloatArray
    ) -> "pd.Series[float] | pd.DataFrame":
        if values.shape[1] == 1:
            return rows.numbers(values[:, 0])
        return rows.table(values, self.outputs)

    def _predicted(self, newdata: object, as_classes: bool, seed: Seed) -> Any:
        if newdata is None:
            rows, values = self.schema.label(self.rows), self.answers
        else:
            rows = self.schema.read(newdata)
            values = self.fit.network.outputs(rows.x)
        if not as_classes:
            return self._labelled(rows, values)
        kind = self.fit.network.layout.output_kind
        if kind not in (ENTROPY, SOFTMAX):
            raise InputError('This network was fitted to numbers, so `type` must be "raw".')
        if rows.answered is not None:  # a row that only stands in for gaps must draw nothing
            values = values[: np.count_nonzero(rows.answered)]
        with drawing_from(seed) as stream:
            if self.fit.classes:
                return rows.classes(self.fit.winners(values, stream))
            positions = rows.numbers(winning_outputs(values, stream)).fillna(-1).astype(int)
        labels = pd.Index(self.outputs if kind == SOFTMAX else [0, 1])
        return pd.Series(pd.Categorical.from_codes(positions, labels), rows.index, name="pred")

    def verified_parts(self) -> Mapping[str, object]:
        return {
            "value": self.value,
            "convergence": self.convergence,
            "coefficients": self.coef(),
            "fitted_values": self.fitted(),
            "residuals": self.residuals(),
        }

    def coef(self) -> "pd.Series[float] | pd.DataFrame":
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Nnet(TrainedNetwork):
    """A network from ``nnet``, with R's ``n``, ``wts``, ``value`` and ``fitted_values``."""

    @property
    def n(self) -> tuple[int, int, int]:
        """The counts of inputs, hidden units and outputs."""
        layout = self.fit.network.layout
        return layout.inputs, layout.hidden, layout.outputs

    @property
    def wts(self) -> FloatArray:
        """The weights, in R's order. They can be another call's ``Wts``."""
        return self.fit.network.weights.copy()

    @public
    def predict(self, newdata: object = None, type: str = "raw", *, seed: Seed = None) -> Any:
        """Return the outputs, or with ``type="class"`` the classes, whose near ties are drawn.

        One output gives a Series; for two classes it is the probability of the second.
        """
        return self._predicted(newdata, abbreviated("type", type, ("raw", "class")) != "raw", seed)

    def coef(self) -> "pd.Series[float]":
        """Return the weights under R's names, such as "i2->h1"."""
        inputs, hidden, outputs = (range(1, count + 1) for count in self.n)
        units = ["b", *(f"i{at}" for at in inputs), *(f"h{at}" for at in hidden)]
        units += [f"o{at}" for at in outputs] if len(outputs) > 1 else ["o"]
        wiring = self.fit.network.layout.wiring()
        pairs = zip(wiring.senders, wiring.receivers, strict=True)
        return pd.Series(self.wts, [f"{units[start]}->{units[end]}" for start, end in pairs])

    def varImp(self, scale: bool = True) -> pd.DataFrame:
        """Return each input's share by Garson's method. As in caret, ``scale`` has no effect."""
        return garson_importance(self.fit.network, self.schema.names, self.outputs)

    def summary(self) -> "NnetSummary":
        """Return the printout with the weights."""
        return NnetSummary(self)

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        has_classes = self.fit.network.layout.output_kind in (ENTROPY, SOFTMAX)
        return [{}, *[{"type": "class"}] * (has_classes and not self.fit.misnames_classes)]

    def describe(self, with_terms: bool) -> str:
        """Write R's heading."""
        network, source = self.fit.network, self.schema.source
        lines = [f"a {'-'.join(map(str, self.n))} network with {len(network.weights)} weights"]
        if with_terms and source.by_formula:
            response = parse(source.formula)[0]
            assert response is not None
            lines += [f"inputs: {' '.join(self.schema.names)} ", f"output(s): {response.label} "]
        options = [
            " skip-layer connections " if network.layout.skip else "",
            _OPTION_OF_KIND.get(network.layout.output_kind, ""),
            f" decay={one_number(network.decay[0])}" if network.decay[0] > 0 else "",
        ]
        return "\n".join([*lines, "options were -" + "".join(options)])

    def __str__(self) -> str:
        return self.describe(with_terms=True)


@dataclass(frozen=True, eq=False, repr=False)
class NnetSummary(DirectResult):
    """The ``network``, printed with each unit's weights."""

    network: Nnet

    def verified_parts(self) -> Mapping[str, object]:
        return {"wts": self.network.wts}

    def __str__(self) -> str:
        weights = self.network.coef()
        cells = pd.Series(padded_numbers(rounded(weights.to_numpy(), 2)), weights.index)
        units = cells.groupby(self.network.fit.network.layout.wiring().receivers)
        blocks = [named_vector(list(unit.index), unit.tolist()) for _, unit in units]
        return "\n".join([self.network.describe(with_terms=False), *blocks])
