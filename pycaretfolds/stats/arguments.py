"""Arguments as R's model functions read them."""

from collections.abc import Collection

from pycaretfolds.core.arguments import argument_error, number, one_of

NA_ACTIONS = ("na.fail", "na.omit", "na.exclude", "na.pass")


def abbreviated(name: str, value: object, options: Collection[str]) -> str:
    """R's `match.arg`: one of a few words, or the start of just one of them."""
    starts = [word for word in options if isinstance(value, str) and word.startswith(value)]
    return starts[0] if len(starts) == 1 else one_of(name, value, options)


def na_action_of(value: object) -> str:
    """Read `na_action`, spelt as in R or with an underscore."""
    return one_of(
        "na_action", value.replace("_", ".") if isinstance(value, str) else value, NA_ACTIONS
    )


def confidence_level(level: object) -> float:
    """Check for a share strictly between 0 and 1."""
    share = number("level", level)
    if not 0 < share < 1:
        raise argument_error("level", "between 0 and 1, as in 0.95", level)
    return share
