"""R packages beyond caret that a twin needs."""

from r_compat import session
from r_compat.errors import RUnavailableError


def require_package(package: str, function: str) -> None:
    """Say how to install a package that R lacks."""
    if not session.call("version_of", package)[0]:
        install = session.install_command([package])
        raise RUnavailableError(
            f"{function} needs the R package {package!r}. Install it: {install}"
        )
