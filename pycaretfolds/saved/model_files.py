"""`save_model` and `load_model`."""

from typing import Any

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import FilePath, as_path, reading
from pycaretfolds.files.writing import replacing
from pycaretfolds.saved import archive
from pycaretfolds.saved.checks import require
from pycaretfolds.saved.codec import Reader, Writer
from pycaretfolds.saved.kinds import MODELS, kind_name


@public
def save_model(fit: object, path: FilePath) -> None:
    """Save a model as plain arrays and JSON, in a file that every later release can load.

    The training rows are left out, except those that the model needs to predict: all of them for
    knn and "knnImpute", and an SVM's support vectors. A failed write leaves an existing file as
    it was.

    Parameters
    ----------
    fit
        A result of ``train``, ``rfe``, ``kfoldLM``, ``lm``, ``glm``, ``preProcess``, ``dummyVars``,
        ``BoxCoxTrans`` or a direct call such as ``rpart``. Your own estimator is refused.
    path : str or path
        The file to write. By custom its name ends in ".pcf".

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pycaretfolds import lm, predict
    >>> line = lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(line, pathlib.Path(folder, "line.pcf"))
    ...     loaded = load_model(pathlib.Path(folder, "line.pcf"))
    >>> predict(loaded, {"x": [5]}).round(2).tolist()
    [5.5]
    """
    if kind_name(fit) not in MODELS:
        raise InputError(
            f"`fit` must be a result of train, or of a built-in call such as lm or preProcess, but "
            f"it is a {type(fit).__name__}. For a finalModel, save the result of train; for your "
            "own estimator, use joblib or skops."
        )
    writer = Writer()
    stored, arrays = writer.encode(fit), writer.arrays.joined()
    Reader(arrays).model(stored)  # a file that would not load must not replace one that does
    data = archive.packed(stored, arrays)
    with replacing(path) as draft:
        draft.write_bytes(data)


@public
def load_model(path: FilePath) -> Any:
    """Load what ``save_model`` saved. It predicts exactly as before, and nothing in it is run.

    What needs the training rows, such as ``residuals`` or ``predict`` without ``newdata``, raises
    an error that says so.

    Parameters
    ----------
    path : str or path
        A file from ``save_model`` or ``pycaretfolds train --save``.
    """
    with reading(as_path(path)) as data:
        try:
            stored, arrays = archive.unpacked(data)
            model = Reader(arrays).model(stored)
            require(kind_name(model) in MODELS, "it holds no model")
        except InputError:
            raise
        except Exception as error:  # the constructors may fail in any way on what was edited
            detail = str(error).partition("\n")[0][:120].rstrip(".") or type(error).__name__
            raise InputError(
                f"The model file is damaged ({detail}). Copy or save it again."
            ) from error
    return model
