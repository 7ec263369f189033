"""`readRDS`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list
from pycaretfolds.files.opening import FilePath, as_path, extension_of, parsing, reading
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.files.r_tables import is_table
from pycaretfolds.files.tables import R_EXTENSIONS, read_table
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.exchange import read_folds
from pycaretfolds.resampling.folds import Side
from pycaretfolds.saved.from_r import forest, linear, rpart, steps
from pycaretfolds.saved.from_r.parts import Part
from pycaretfolds.saved.from_r.trained import train_of

_PLAIN: dict[str, Callable[[Part], object]] = {
    "lm": linear.plain,
    "glm": linear.plain,
    "randomForest": forest.plain,
    "rpart": rpart.plain,
    "preProcess": steps.pre_process,
}


@public
def readRDS(path: FilePath, *, n_rows: int | None = None, side: Side | None = None) -> Any:
    """Read a model, a table or folds that R saved. It needs no R, and runs nothing in the file.

    A result of caret's ``train`` becomes a ``Train``, with R's results, resamples and folds. It
    predicts for lm, glm, glmnet, rpart, rf, ranger, gbm, knn, pls, pcr, lda, qda, nnet, multinom
    and the SVMs. Otherwise ``predict`` says why it cannot. A result of ``lm``, ``glm``, ``rpart``,
    ``randomForest`` or ``preProcess`` becomes what our function of that name returns.

    Parameters
    ----------
    path : str or path
        A file from ``saveRDS``, or from ``save`` with one object.
    n_rows, side : optional
        For folds, as in ``read_folds``. With either, a matrix is read as folds, not as a table.

    Examples
    --------
    >>> model = readRDS("tests/saved/from_r/files/iris_rpart.rds")
    >>> model.method, model.bestTune["cp"].item(), model.predict().iloc[0]
    ('rpart', 0.0, 'setosa')
    """
    file, wants_folds = as_path(path), n_rows is not None or side is not None
    with reading(file) as data:
        objects = read_r_objects(data)
        if len(objects) != 1:
            raise InputError(f"It holds {len(objects)} objects. Save just one, with saveRDS.")
        saved = Part(*objects.values())
        has_table = any(is_table(part.value) for part in (saved, *saved))
        if saved.classes and not is_table(saved.value) and "factor" not in saved.classes:
            if wants_folds:
                raise InputError("`n_rows` and `side` are for folds, but it holds none.")
            return _model(saved, file)
        if any(part.classes and not is_table(part.value) for part in saved) and not has_table:
            raise InputError("It holds a list of objects. Save each model in a file of its own.")
        if extension_of(file) not in R_EXTENSIONS:
            raise InputError("The name of a file with a table or folds must end in .rds.")
    if has_table and not wants_folds:
        return read_table(file)
    return read_folds(file, n_rows=n_rows, side=side)


def _model(saved: Part, file: Path) -> object:
    kind = saved.classes[0].removesuffix(".formula").removesuffix(".recipe")
    if kind not in ("train", *_PLAIN):
        raise InputError(
            f"It holds an object of class {kind!r}. Besides tables and folds, readRDS reads "
            f"{quote_list(['train', *_PLAIN], most=10)}."
        )
    with parsing(f"a result of {kind}"), gathering_warnings():  # R gave them when it trained
        if kind == "train":
            made_by = Provenance(None, "unknown", f"R and caret, as saved in {file.name}")
            return train_of(saved, made_by)
        return _PLAIN[kind](saved)
