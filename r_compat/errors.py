"""R's conditions, as Python's."""


class RError(RuntimeError):
    """R stopped with an error. It stays usable."""


class RUnavailableError(RuntimeError):
    """R, rpy2 or an R package is missing. The message gives the install command."""


class RWarning(UserWarning):
    """R gave a warning."""
