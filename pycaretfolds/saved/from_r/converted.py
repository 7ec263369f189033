"""What each family makes of a saved `finalModel`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pycaretfolds.models.protocol import Fit, Sample


@dataclass(frozen=True, eq=False)
class Converted:
    """The fit, and whatever else R's model holds that would otherwise take the training rows."""

    fit: Fit
    #: The rows that R's model kept for itself.
    sample: Sample | None = None
    final_model: Any = None
    coefficients: pd.Series | None = None
