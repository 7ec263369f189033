"""What a trained network predicts, and which of its inputs matter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.discriminant.common import most_probable
from pycaretfolds.models.nnet.network import Network
from pycaretfolds.models.protocol import CandidateError, FiniteFit, Sample
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class NetworkFit(FiniteFit):
    """`seen` holds the codes of those `classes` that had training rows."""

    network: Network
    classes: tuple[str, ...]
    seen: IntArray

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        outputs = self.network.outputs(x)
        return self.winners(outputs, streams[0])[None] if self.classes else outputs.T

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self._by_class(self.network.outputs(x))

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        outputs = self.network.outputs(x)
        return self.winners(outputs, streams[0])[None], self._by_class(outputs)

    @property
    def misnames_classes(self) -> bool:
        """Whether a class that had no rows comes before one that had."""
        return bool((self.seen != np.arange(len(self.seen))).any())

    def targets(self, y: Array) -> FloatArray:
        """Return what its outputs were to be for this outcome."""
        return (
            class_targets(y, self.seen, self.network.layout.outputs) if self.classes else y[:, None]
        )

    def winners(self, outputs: FloatArray, stream: Stream) -> IntArray:
        """Return the class of each row of outputs. Near ties among three or more are drawn."""
        if self.misnames_classes:
            absent = quote_list(np.delete(self.classes, self.seen))
            raise CandidateError(
                f"The training rows lack {absent}, so R's nnet silently gives the later classes "
                "the wrong names. Drop unused levels, merge rare classes, or put them last."
            )
        return winning_outputs(outputs, stream)

    def _by_class(self, outputs: FloatArray) -> FloatArray:
        if outputs.shape[1] == 1:
            outputs = np.hstack([1 - outputs, outputs])
        probabilities = np.zeros((1, len(outputs), len(self.classes)))
        probabilities[0][:, self.seen if len(self.classes) > 2 else slice(None)] = outputs
        return probabilities

    def importance(self, sample: Sample) -> pd.DataFrame:
        return garson_importance(self.network, sample.names, [self.classes[at] for at in self.seen])

    def final_model(self, sample: Sample) -> Any:
        from pycaretfolds.models.nnet.results import Nnet

        return Nnet(**Nnet.fields_of(self, sample, self.targets(sample.y)))


def class_targets(codes: Array, seen: IntArray, outputs: int) -> FloatArray:
    """Return an indicator of each class that was `seen`, or for one output, of the second."""
    indicators = np.asarray(codes[:, None] == seen, float)
    return indicators if outputs > 1 else 1 - indicators[:, :1]


def winning_outputs(outputs: FloatArray, stream: Stream) -> IntArray:
    """Return the position of each row's largest output. A lone one decides between 0 and 1."""
    if outputs.shape[1] == 1:
        return (outputs[:, 0] > 0.5).astype(np.intp)
    return most_probable(np.ascontiguousarray(outputs.T), stream)


def garson_importance(
    network: Network, inputs: Sequence[str], outputs: Sequence[Any]
) -> pd.DataFrame:
    """Share each hidden unit among the inputs by the sizes of its weights (Garson, 1991)."""
    layout, sizes = network.layout, np.abs(network.weights)
    if not layout.hidden:
        raise InputError("nnet's importance needs hidden units, but this network has none.")
    to_hidden, to_outputs = np.split(sizes, [layout.hidden * (1 + layout.inputs)])
    incoming = to_hidden.reshape(layout.hidden, -1)[:, 1:]
    outgoing = to_outputs.reshape(layout.outputs, -1)[:, 1 : 1 + layout.hidden]
    paths = outgoing[:, :, None] * incoming
    with np.errstate(invalid="ignore"):  # a unit whose weights are all zero gives NaN, as in R
        shares = 100 * (paths / paths.sum(axis=2, keepdims=True)).mean(axis=1)
    by_output = dict(zip(outputs, shares, strict=True)) if layout.outputs > 1 else {}
    return pd.DataFrame({"Overall": shares.mean(axis=0), **by_output}, list(inputs))


@dataclass(frozen=True, eq=False)
class MultinomFit(NetworkFit):
    """Each output's bias is its class's intercept."""

    @property
    def coefficients(self) -> FloatArray:
        """A row for each class but the first that was seen, with the intercept first."""
        return self.network.weights.reshape(self.network.layout.outputs, -1)[1 - len(self.seen) :]

    def winners(self, outputs: FloatArray, stream: Stream) -> IntArray:
        return self.seen[winning_outputs(outputs, stream)]

    def importance(self, sample: Sample) -> pd.DataFrame:
        return self.summed_coefficients(sample.names)

    def summed_coefficients(self, names: Sequence[str]) -> pd.DataFrame:
        """Add up the sizes of each column's coefficients."""
        return pd.DataFrame({"Overall": np.abs(self.coefficients[:, 1:]).sum(axis=0)}, list(names))

    def final_model(self, sample: Sample) -> Any:
        from pycaretfolds.models.nnet.multinomial import Multinom

        return Multinom.of(self, sample)
