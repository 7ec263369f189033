"""Write docs/reference.md from the signatures and docstrings of every public name.

python tools/reference.py
"""

import inspect
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from docstring_parser import Docstring, DocstringParam, numpydoc

import pycaretfolds
import r_compat
from pycaretfolds import plots

TARGET = Path(__file__).parents[1] / "docs" / "reference.md"

OPENING = """\
# Reference

Every public name, with its arguments. `python tools/reference.py` writes this page from the
docstrings, so edit those. `help()` shows their examples too. [Basics](basics.md) explains tables,
seeds and rows.

Names are imported from `pycaretfolds`, unless they start with `plots.` or `r_compat.`. Some kinds
of result, such as `Nnet`, are only returned and cannot be imported. Every picture takes `ax`, the
matplotlib axes to draw on. The [twins](verifying.md#twins) in `r_compat` have the arguments of
their namesakes.
"""

# A name goes under the heading that has the longest start of its module's name.
GROUPS = {
    "Random numbers and text order": ["rbase", "resampling.draws"],
    "Splitting rows": ["resampling", "training.diagnosis"],
    "Training and comparing": ["training", "models.lookup"],
    "R's generics": ["generics"],
    "Linear models": ["stats", "formula"],
    "Models called directly": ["models"],
    "Preprocessing and feature selection": [
        "preprocess",
        "formula.dummies",
        "training.filter_scores",
        "training.rfe",
    ],
    "Scores and ROC curves": ["metrics", "stats.roc"],
    "For scikit-learn": ["resampling.splitters", "estimators"],
    "Files": ["files", "resampling.exchange", "saved"],
    "Pictures": ["plots"],
    "Checking against R": ["r_compat"],
    "A model of your own": ["models.protocol"],
    "Errors and warnings": ["core"],
}
DESCRIBED_IN_OPENING = {"ax"}
# Methods and properties that the packages share among themselves, and that users have no need of.
INTERNAL = re.compile(
    "_.*|verified_.*|of|fields_of|describe|chosen_rows|check_length|reject_unpaired|holding_out"
    "|training_on|splitter_arguments|scheme|resampling|reseeds|coder|origin|cells|node_values"
)


def public_names() -> dict[str, object]:
    """Return everything that users import, by the name that they write."""
    own = {name: getattr(pycaretfolds, name) for name in pycaretfolds.__all__}
    pictures = {
        f"plots.{name}": function
        for name, function in inspect.getmembers(plots, inspect.isfunction)
        if name not in own
    }
    checks = {
        f"r_compat.{name}": getattr(r_compat, name) for name in r_compat.__all__ if name not in own
    }
    del own["__version__"], own["plots"]
    return own | pictures | checks


def is_ours(kind: object) -> bool:
    """Tell whether this is a class of either package."""
    return inspect.isclass(kind) and kind.__module__.startswith(("pycaretfolds.", "r_compat."))


def unexported_results(names: dict[str, object]) -> dict[str, object]:
    """Return the classes that a public function returns, but that need no import."""
    returned = (
        inspect.unwrap(function).__globals__.get(getattr(kind, "__name__", kind))
        for function in filter(inspect.isfunction, names.values())
        for kind in [function.__annotations__.get("return")]
    )
    return {
        kind.__name__: kind
        for kind in filter(is_ours, returned)
        if kind not in names.values() and not kind.__name__.startswith("_")
    }


def group_of(thing: object) -> str:
    """Return the heading for a function, class or instance."""
    module = thing.__module__.removeprefix("pycaretfolds.")
    matches = [
        (len(start), heading)
        for heading, starts in GROUPS.items()
        for start in starts
        if f"{module}.".startswith(f"{start}.")
    ]
    if not matches:
        raise LookupError(f"No heading in GROUPS covers the module {module}.")
    return max(matches)[1]


def parsed(thing: object) -> Docstring:
    """Return the sections of a docstring. Examples that have no heading are left out."""
    return numpydoc.parse(re.sub(r"(?m)^>>> .*(\n.+)*", "", inspect.getdoc(thing) or ""))


def prose(docstring: Docstring) -> str:
    """Return the text above the first section."""
    return (docstring.description or "").strip()


def entries(docstring: Docstring, kind: str) -> list[DocstringParam]:
    """Return the entries of one section: "param" or "attribute"."""
    return [entry for entry in docstring.params if entry.args[0] == kind]


def is_called(thing: object) -> bool:
    """Tell whether users call this. A class that lists no parameters is only ever returned."""
    return inspect.isfunction(thing) or (
        inspect.isclass(thing) and bool(entries(parsed(thing), "param"))
    )


def arguments(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Return the parameters that a caller gives."""
    parameters = inspect.signature(function).parameters.values()
    return [parameter for parameter in parameters if parameter.name not in ("self", "cls")]


def undescribed(function: Callable[..., object]) -> list[str]:
    """Return the arguments that the docstring neither lists nor names in double backticks."""
    docstring = parsed(function)
    listed = entries(docstring, "param")
    text = " ".join([prose(docstring), *(entry.description or "" for entry in listed)])
    mentions = re.findall(r"``(.+?)``", text, re.DOTALL) + [entry.arg_name for entry in listed]
    described = set(re.findall(r"\w+", " ".join(mentions))) | DESCRIBED_IN_OPENING
    return [one.name for one in arguments(function) if one.name not in described]


class Shown(str):
    """Text that a signature prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def shown_default(value: object) -> object:
    """Return a default as users would write it, or "..." if it has no short spelling."""
    if value is inspect.Parameter.empty:
        return value
    if inspect.isfunction(value):
        return Shown(value.__name__)
    spelt = repr(value).replace("'", '"').replace("<NA>", "pd.NA")
    return Shown("..." if len(spelt) > 40 or spelt.startswith("<") else spelt)


def call(name: str, function: Callable[..., object]) -> str:
    """Return a signature without its annotations."""
    plain = [
        one.replace(annotation=one.empty, default=shown_default(one.default))
        for one in arguments(function)
    ]
    return f"`{name}{inspect.Signature(plain)}`"


def markdown(text: str) -> str:
    """Return a docstring's text with Markdown's code marks."""
    return text.replace("``", "`")


def cell(text: str) -> str:
    """Return text on one line, as a table needs it."""
    return " ".join(markdown(text).split()).replace("|", r"\|")


def table(headings: tuple[str, str], rows: list[tuple[str, str]]) -> list[str]:
    """Return a table as one block, or no block if it has no rows."""
    lines = [f"| {cell(left)} | {cell(right)} |" for left, right in [headings, *rows]]
    return ["\n".join([lines[0], "|---|---|", *lines[1:]])] if rows else []


def entry_row(entry: DocstringParam) -> tuple[str, str]:
    """Return an entry's names, and its type and description."""
    names = ", ".join(f"`{name.strip()}`" for name in entry.arg_name.split(","))
    meaning = entry.description or ""
    # The parser also finds defaults in the description, which need no repeating.
    default = f", default {entry.default}" if entry.default and entry.default not in meaning else ""
    return names, (f"*{entry.type_name}{default}.* " if entry.type_name else "") + meaning


def members(kind: type) -> Iterator[tuple[str, object]]:
    """Yield the methods and properties for users, but for those that a public base class shows."""
    bases = [
        base
        for base in filter(is_ours, kind.__mro__)
        if base is kind or base.__name__ not in [*pycaretfolds.__all__, "DirectFit"]
    ]
    fields = getattr(kind, "__dataclass_fields__", {})
    for name in sorted({name for base in bases for name in vars(base)} - set(fields)):
        found = inspect.getattr_static(kind, name)
        member = getattr(found, "__func__", found)
        is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_code and member.__doc__ and not INTERNAL.fullmatch(name):
            yield name, member


def member_row(name: str, member: object) -> tuple[str, str]:
    """Return a method's call or a property's name, and all that its docstring says."""
    docstring = parsed(member)
    details = [": ".join(entry_row(entry)) for entry in entries(docstring, "param")]
    left = call(name, member) if inspect.isfunction(member) else f"`{name}`"
    return left, " ".join([prose(docstring), *details])


def section(name: str, thing: object) -> list[str]:
    """Return the blocks that describe one name."""
    if not callable(thing):
        return [f"### {name}", f"A ready-made `{type(thing).__name__}`."]
    docstring = parsed(thing)
    blocks = [f"### {name}", *([call(name, thing)] if is_called(thing) else [])]
    blocks.append(markdown(prose(docstring)))
    blocks += table(("Argument", "Meaning"), list(map(entry_row, entries(docstring, "param"))))
    if docstring.returns:
        returned = docstring.returns
        blocks.append(cell(f"Returns *{returned.type_name}.* {returned.description or ''}"))
    parts = list(map(entry_row, entries(docstring, "attribute")))
    if inspect.isclass(thing):
        parts += [member_row(*member) for member in members(thing)]
    return blocks + table(("Attribute or method", "Meaning"), parts)


def anchor(heading: str) -> str:
    """Return the link that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def page() -> str:
    """Return the whole reference: an index, then each group with its functions first."""
    names = public_names()
    names |= unexported_results(names)
    groups: dict[str, list[str]] = {heading: [] for heading in GROUPS}
    for name in sorted(names, key=lambda name: (inspect.isclass(names[name]), name.lower())):
        groups[group_of(names[name])].append(name)

    index, body, taken = [], [], []
    for heading, grouped in groups.items():
        links = []
        body.append(f"## {heading}")
        for name in grouped:
            # `train` and `Train` have one anchor, so GitHub numbers the later one.
            repeats = taken.count(anchor(name))
            links.append(f"[`{name}`](#{anchor(name)}{f'-{repeats}' if repeats else ''})")
            taken.append(anchor(name))
            body += section(name, names[name])
        index.append((heading, ", ".join(links)))
    return "\n\n".join([OPENING.strip(), *table(("Area", "Names"), index), *body]) + "\n"


if __name__ == "__main__":
    TARGET.write_text(page(), "utf-8", newline="\n")
