"""Scores of numeric predictions, for many candidates and resamples at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray

# Temporaries of this many numbers stay in the processor's cache.
_BLOCK = 2**15


def regression_scores(
    pred: FloatArray, obs: FloatArray, offsets: IntArray
) -> dict[str, FloatArray]:
    """Score `pred` (candidates, rows) in each resample, leaving out missing predictions.

    Each score is shaped (candidates, resamples), with NaN where it is undefined.
    """
    with np.errstate(all="ignore"):
        scores = _complete_scores(pred, obs, offsets)
        if np.isnan(scores["RMSE"]).any():
            for candidate in np.flatnonzero(np.isnan(pred).any(axis=1)):
                kept = ~np.isnan(pred[candidate])
                again = _complete_scores(
                    pred[candidate, kept][None],
                    obs[kept],
                    np.flatnonzero(kept).searchsorted(offsets),
                )
                for name, values in again.items():
                    scores[name][candidate] = values[0]
    return scores


def r_squared(pred: FloatArray, obs: FloatArray, traditional: bool) -> float:
    """Return one R squared of one sample, for a fraction of the cost of every score."""
    if len(obs) < 2:
        return np.nan
    with np.errstate(all="ignore"):
        obs_gaps = _centred(obs)
        if traditional:
            errors = pred - obs
            return float(1 - (errors @ errors) / (obs_gaps @ obs_gaps))
        pred_gaps = _centred(pred)
        shared = pred_gaps @ obs_gaps
        return min(float(shared / (pred_gaps @ pred_gaps) * (shared / (obs_gaps @ obs_gaps))), 1.0)


def _centred(values: FloatArray) -> FloatArray:
    gaps: FloatArray = values - values[0]
    gaps -= gaps.sum() / len(gaps)
    return gaps


def _complete_scores(pred: FloatArray, obs: FloatArray, offsets: IntArray) -> dict[str, FloatArray]:
    sizes = offsets[1:] - offsets[:-1]
    filled = sizes > 0
    if not filled.all():
        scores = _complete_scores(pred, obs, np.unique(offsets))
        for name, values in scores.items():
            scores[name] = np.full((len(pred), len(sizes)), np.nan)
            scores[name][:, filled] = values
        return scores

    blocks = list(_blocks(offsets, sizes, max(_BLOCK // max(len(pred), 1), 64)))
    pred_means, obs_means = (_means(values, offsets, sizes, blocks) for values in (pred, obs[None]))
    squared, absolute, pred_spread, shared = np.zeros((4, len(pred), len(sizes)))
    obs_spread = np.zeros((1, len(sizes)))
    for block in blocks:
        errors = pred[:, block.rows] - obs[block.rows]
        block.add(np.abs(errors, out=errors), absolute)
        block.add(np.square(errors, out=errors), squared)
        pred_gaps, obs_gaps = block.minus(pred, pred_means), block.minus(obs[None], obs_means)
        block.add(np.multiply(pred_gaps, obs_gaps, out=errors), shared)
        block.add(np.square(pred_gaps, out=pred_gaps), pred_spread)
        block.add(np.square(obs_gaps, out=obs_gaps), obs_spread)
    return {
        "RMSE": np.sqrt(squared / sizes),
        "Rsquared": np.minimum((shared / pred_spread) * (shared / obs_spread), 1),
        "RsquaredTraditional": np.where(sizes > 1, 1 - squared / obs_spread, np.nan),
        "MAE": absolute / sizes,
    }


class _Block(NamedTuple):
    """A run of rows, the resamples it touches, and where each one's share starts in it."""

    rows: slice
    resamples: slice
    starts: IntArray
    sizes: IntArray

    def minus(self, values: FloatArray, per_resample: FloatArray) -> FloatArray:
        subtracted = per_resample[:, self.resamples]
        if len(self.sizes) > 1:
            subtracted = subtracted.repeat(self.sizes, axis=1)
        return values[:, self.rows] - subtracted

    def add(self, terms: FloatArray, totals: FloatArray) -> None:
        one_row_each = len(self.sizes) == terms.shape[1]
        totals[:, self.resamples] += (
            terms if one_row_each else np.add.reduceat(terms, self.starts, 1)
        )


def _blocks(offsets: IntArray, sizes: IntArray, width: int) -> Iterator[_Block]:
    n_rows = int(offsets[-1])
    if 0 < n_rows <= width:
        yield _Block(slice(None), slice(None), offsets[:-1], sizes)
        return
    edges = np.append(np.arange(0, n_rows, width), n_rows).astype(offsets.dtype)
    firsts = offsets.searchsorted(edges[:-1], side="right") - 1
    lasts = offsets.searchsorted(edges[1:])
    for start, stop, first, last in zip(edges, edges[1:], firsts, lasts, strict=False):
        bounds = offsets[first : last + 1] - start
        bounds[0], bounds[-1] = 0, stop - start
        yield _Block(slice(start, stop), slice(first, last), bounds[:-1], bounds[1:] - bounds[:-1])


def _means(
    values: FloatArray, offsets: IntArray, sizes: IntArray, blocks: list[_Block]
) -> FloatArray:
    """Average the gaps from each resample's first value, so that a constant's mean is exact."""
    firsts = values.take(offsets[:-1], axis=1)
    totals = np.zeros(firsts.shape)
    for block in blocks:
        block.add(block.minus(values, firsts), totals)
    return firsts + totals / sizes
