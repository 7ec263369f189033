"""How results show themselves in a terminal and in a notebook."""

import html
from abc import ABC, abstractmethod


class Printable(ABC):
    """A result whose printout is also its repr and its notebook rendering."""

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
