"""The same calls in real R, through rpy2, and the means to compare the two."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use. R starts on first call.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
