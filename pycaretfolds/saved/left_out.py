"""What stands in a loaded model where its training rows, or a function of the user's, were."""

from typing import Any, NoReturn

from pycaretfolds.core.errors import InputError

NOT_SAVED = (
    "This needs the training rows, a value for each of them, or a function of your own, all of "
    "which a model file leaves out. Give predict `newdata`; for anything else, fit the model again."
)


class LeftOut:
    """Any use of it is an error that says why. It may know its `length`."""

    def __init__(self, length: int | None = None) -> None:
        self._length = length

    def _refuse(self, *args: object, **options: object) -> NoReturn:
        raise InputError(NOT_SAVED)

    __call__ = __getitem__ = __iter__ = __array__ = __array_ufunc__ = __bool__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = __gt__ = __lt__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __eq__ = __ne__ = _refuse
    __hash__ = object.__hash__

    def __len__(self) -> int:
        return self._refuse() if self._length is None else self._length

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Python and pandas probe for these
            raise AttributeError(name)
        self._refuse()

    def __repr__(self) -> str:
        return "<left out of the model file>"


LEFT_OUT: Any = LeftOut()
