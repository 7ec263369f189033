"""The random stream as a user's own summary function finds it in caret."""

import collections
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.metrics.scoring import HeldOut, Summary, is_built_in, score
from pycaretfolds.rbase.stream import Stream, as_shared
from pycaretfolds.training.engine.scores import Scores
from pycaretfolds.training.train.grid import ascending
from pycaretfolds.training.train.job import TuningJob, TuningPredictions


def may_draw(summary: Summary) -> bool:
    """Say whether this is the user's own function. caret's draw nothing."""
    return not is_built_in(summary)


def drawing_on(streams: Iterator[Stream], summary: Summary) -> Summary:
    """Let each call of `summary` have the next of `streams` as the shared stream."""

    def on_next_stream(*arguments: Any) -> Any:
        with as_shared(next(streams)):
            return summary(*arguments)

    return on_next_stream


class SummaryScorer:
    """Scores a job's candidates, each on the stream that its fit left behind."""

    def __init__(self, summary: Summary, job: TuningJob, grid: pd.DataFrame) -> None:
        self._summary, self._job, self._grid = summary, job, grid
        self._left: dict[int, dict[int, Stream]] = collections.defaultdict(dict)
        self._n_scored = 0

    def note(self, resample: int, found: TuningPredictions) -> None:
        """Keep the streams of these fits until they are scored."""
        if may_draw(self._summary):
            self._left[resample].update(found.streams)

    def score_next(self, held: HeldOut) -> Scores:
        """Score the next batch of resamples."""
        if not may_draw(self._summary):
            return score(self._summary, held, self._job.pipeline.model.name)
        resamples = range(self._n_scored, self._n_scored + len(held.offsets) - 1)
        numbers, self._n_scored = self._job.seed_numbers, resamples.stop
        order = self._job.pipeline.model.scoring_order(self._grid)
        streams = (self._stream(one, int(numbers[at])) for at in order for one in resamples)
        scores = self._score(held, order, streams)
        for resample in resamples:
            if resample < len(self._job.seeds) - 1:  # `score_pooled` needs the last
                del self._left[resample]
        return scores

    def score_pooled(self, held: HeldOut) -> Scores:
        """Score after the loop, where the last fit left the stream."""
        if not may_draw(self._summary):
            return score(self._summary, held, self._job.pipeline.model.name)
        last = self._stream(len(self._job.seeds) - 1, int(self._job.seed_numbers.max()))
        return self._score(held, ascending(self._grid), itertools.repeat(last))

    def _stream(self, resample: int, number: int) -> Stream:
        left = self._left[resample]
        if number not in left:  # a shortcut stood in for this fit, which draws nothing
            left[number] = self._job.seeded_stream(resample, number)
        return left[number]

    def _score(self, held: HeldOut, order: IntArray, streams: Iterator[Stream]) -> Scores:
        prob = None if held.prob is None else held.prob[order]
        # `score` calls the function for one candidate after another, on each resample in turn.
        scores = score(
            drawing_on(streams, self._summary),
            replace(held, pred=held.pred[order], prob=prob),
            self._job.pipeline.model.name,
        )
        return {name: values[np.argsort(order)] for name, values in scores.items()}
