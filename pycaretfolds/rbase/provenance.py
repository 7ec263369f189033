"""The settings that a result's rows depend on."""

from dataclasses import dataclass, field

from pycaretfolds.core.version import __version__
from pycaretfolds.rbase.collation import get_collation


@dataclass(frozen=True)
class Provenance:
    """What made a result. `sample_kind` is None where nothing was drawn, or it is unknown."""

    sample_kind: str | None = None
    collation: str = field(default_factory=get_collation)
    software: str = f"pycaretfolds {__version__}"
