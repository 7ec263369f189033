"""caret's cross-validation in Python: the same folds and numbers as R, with no R installed."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use.
_imported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    try:
        return _imported(name)
    except AttributeError:
        if name.startswith("_") or name in __all__:
            raise
    from pycaretfolds.core.unsupported import pointer
    from pycaretfolds.models.registry import METHODS

    raise AttributeError(f"pycaretfolds has no {name!r}. {pointer(name, METHODS)}".rstrip())
