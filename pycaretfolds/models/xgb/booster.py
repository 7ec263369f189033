"""Growing one tree at a time with the xgboost package, on given rows, columns and gradients.

The three calls made for each tree go to xgboost's C interface. Its Python wrappers would take as
long as a small tree does.
"""

import ctypes
import functools
import json
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, IntArray
from pycaretfolds.core.errors import MissingExtraError, import_extra
from pycaretfolds.models.xgb.objectives import Singles

# One thread, so that no sum depends on how many there are.
_FIXED = {"tree_method": "exact", "base_score": 0, "nthread": 1, "verbosity": 0}
# From 3.4 on, gains round otherwise, and about one fit in thirty then has other trees.
_MATCHING_RELEASES = ("3.0.", "3.1.", "3.2.", "3.3.")
# xgboost draws columns by weight, and raises a weight of 0 to 1e-6. This leaves it no choice.
_CHOSEN = 1e30
# It leaves a row with a negative curvature out of a tree.
_LEFT_OUT = -1
_MARGINS_OF_TREES = (
    b'{"type":1,"training":false,"strict_shape":false,"iteration_begin":%d,"iteration_end":%d}'
)


def package() -> Any:
    """Import a release of xgboost that rounds as R's does, or say how to install one."""
    name = "xgboost-cpu" if sys.platform == "linux" else "xgboost"
    advice = f'Install it: pip install "{name}>=3.0,<3.4"'
    try:
        xgboost = import_extra("xgboost", "xgboost")
    except MissingExtraError as error:
        message = f"xgbTree needs xgboost, from the 'xgboost' extra. {advice}"
        raise MissingExtraError(message) from error
    if not xgboost.__version__.startswith(_MATCHING_RELEASES):
        raise MissingExtraError(
            f"xgbTree needs xgboost 3.0 to 3.3 to grow R's trees, but {xgboost.__version__} is "
            f"installed. Uninstall that first. {advice}"
        )
    return xgboost


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(package().libpath.find_lib_path()[0])
    library.XGBGetLastError.restype = ctypes.c_char_p
    return library


def _check(status: int) -> None:
    if status:
        raise RuntimeError(_library().XGBGetLastError().decode().splitlines()[0])


def _described(array: Array) -> bytes:
    return json.dumps(array.__array_interface__).encode()


class Booster:
    """Trees on a DMatrix that no other thread is using, each on `column_count` of its columns."""

    def __init__(self, matrix: Any, column_count: int, settings: Mapping[str, str]) -> None:
        rows, width = matrix.num_row(), matrix.num_col()
        share = {"colsample_bytree": min((column_count + 0.5) / width, 1)}
        self._matrix, self._tree_count = matrix, 0
        self._booster = package().Booster({**settings, **share, **_FIXED}, [matrix])
        self._slopes, self._curvatures = np.empty((2, rows, 1), np.float32)
        self._chances = np.empty(width, np.float32)
        self._gradients = _described(self._slopes), _described(self._curvatures)
        self._weights = b"feature_weights", _described(self._chances)

    def add_tree(
        self, rows: BoolArray, columns: IntArray, slopes: Singles, curvatures: Singles
    ) -> Singles:
        """Grow a tree, and return its value for every row."""
        library, matrix, booster = _library(), self._matrix.handle, self._booster.handle
        if len(columns) < len(self._chances):
            self._chances[:] = 0
            self._chances[columns] = _CHOSEN
            _check(library.XGDMatrixSetInfoFromInterface(matrix, *self._weights))
        self._slopes[:, 0], self._curvatures[:, 0] = slopes, np.where(rows, curvatures, _LEFT_OUT)
        _check(library.XGBoosterTrainOneIter(booster, matrix, self._tree_count, *self._gradients))
        self._tree_count += 1
        request = _MARGINS_OF_TREES % (self._tree_count - 1, self._tree_count)
        shape, dimensions, values = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_void_p()
        answers = map(ctypes.byref, (shape, dimensions, values))
        _check(library.XGBoosterPredictFromDMatrix(booster, matrix, request, *answers))
        return np.frombuffer(ctypes.string_at(values, self._slopes.nbytes), np.float32)

    def trees(self) -> list[dict[str, Any]]:
        """Return the trees in xgboost's JSON format."""
        saved = json.loads(self._booster.save_raw("json"))
        return list(saved["learner"]["gradient_booster"]["model"]["trees"])
