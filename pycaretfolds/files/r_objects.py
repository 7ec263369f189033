"""R's objects as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)
#: R's NA among doubles is a NaN with this number in its low half.
NA_PAYLOAD = 1954


@dataclass(frozen=True, eq=False, slots=True)
class RValue:
    """One object. `type` is what R's `typeof` says, and decides what `content` is.

    - logical, integer: an array, masked where R has NA
    - double, complex, raw: an array
    - character: an array of str, with None for NA
    - list, expression, pairlist, language: a list of RValues. A call's function comes first, and
      the names of its arguments are the attribute "names", as in R's `as.list`.
    - symbol: its name
    - closure, bytecode: a list that holds the parts of its body, however nested
    - any other, such as NULL, environment or S4: None. S4's slots are its attributes.
    """

    type: str
    content: Any = field(default=None, repr=False)
    attributes: Mapping[str, "RValue"] = field(default_factory=dict, repr=False)

    @classmethod
    def texts(cls, *texts: str) -> "RValue":
        return cls("character", np.array(texts, object))

    @classmethod
    def integers(cls, values: Any) -> "RValue":
        return cls("integer", np.asarray(values, np.int32))

    def attribute(self, name: str) -> list[Any]:
        """Return the values of an attribute that is a vector, or none."""
        content = self.attributes[name].content if name in self.attributes else None
        return content.tolist() if isinstance(content, np.ndarray) else []

    def items(self) -> dict[str, "RValue"]:
        """Return a list's elements by name."""
        is_list = isinstance(self.content, list)
        return dict(zip(self.attribute("names"), self.content, strict=False)) if is_list else {}


NULL = RValue("NULL")
