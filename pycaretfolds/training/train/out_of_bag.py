"""`trainControl("oob")`: each candidate is fitted once, to all rows, and scores itself."""

from collections.abc import Mapping

import numpy as np

from pycaretfolds.core.errors import gathering_warnings, warn
from pycaretfolds.training.engine.scores import Scores
from pycaretfolds.training.engine.workers import (
    is_left_to_us,
    run_on_threads_if_long,
    run_tasks,
    with_progress,
)
from pycaretfolds.training.train.job import TuningJob


def out_of_bag_scores(job: TuningJob, n_jobs: int | None, announce: bool) -> Scores:
    """Return each score for every candidate. As in caret, a fit that fails stops the run."""
    count = len(job.candidates)
    tasks = [(position,) for position in range(count)]
    if job.pipeline.model.fits_on_threads and is_left_to_us(n_jobs):
        fits = run_on_threads_if_long(_score_candidate, job, (0,), count - 1, lambda _: tasks[1:])
    else:
        fits = run_tasks(_score_candidate, job, tasks, n_jobs)
    rows, warnings = [], []
    for scores, messages in with_progress(fits, count):
        rows.append(scores)
        warnings += messages
        if announce:
            print(f"Out of bag: {len(rows)} of {count} candidates done")
    for message in dict.fromkeys(warnings):
        warn(message)
    return {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}


def _score_candidate(job: TuningJob, position: int) -> tuple[Mapping[str, float], list[str]]:
    stream = job.seeded_stream(0, int(job.seed_numbers[position]))
    with gathering_warnings() as messages:
        sample, _ = job.pipeline.prepare(job.sample, stream)
        scores = job.pipeline.model.out_of_bag_scores(sample, job.candidates[position], stream)
    return scores, messages
