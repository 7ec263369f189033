"""How large a formula and its model matrix may be. Each is checked before the work it bounds."""

from pycaretfolds.core.errors import InputError

MOST_CHARACTERS = 200_000
MOST_DEPTH = 50
MOST_TERMS = 5_000
#: Variables written into terms while one formula is expanded, repeated terms included.
MOST_STEPS = 3_000_000
MOST_COLUMNS = 5_000
#: The first level of a factor needs no column.
MOST_LEVELS = MOST_COLUMNS + 1
#: For columns that must be computed. Those taken from the data as they are cost nothing.
MOST_BYTES = 4 * 2**30


def reject_oversized(columns: int, computed: int, rows: int, cause: str) -> None:
    """Refuse a matrix of `columns`, of which `computed` need memory. `cause` ends the message."""
    if columns > MOST_COLUMNS:
        count = f"{columns:,}" if columns < 10**12 else "over a trillion"
        raise InputError(
            f"The model matrix may have at most {MOST_COLUMNS:,} columns, "
            f"but it would have {count}. {cause}"
        )
    if (size := 8 * computed * rows) > MOST_BYTES:
        raise InputError(
            f"The model matrix may take at most {MOST_BYTES / 2**30:g} GiB, but {computed:,} "
            f"computed columns of {rows:,} rows would take {size / 2**30:,.1f} GiB. {cause}"
        )


def too_many_levels(label: str, count: int) -> str:
    """Name a factor as the cause of an oversized matrix, with the way out."""
    return (
        f"{label} has {count:,} levels, and each needs a column. If it identifies rows, "
        f"{leave_out(label)}. Otherwise merge its rare levels, or use it as numbers."
    )


def leave_out(label: str) -> str:
    """Say how to do without a variable, be it a column or a call."""
    return "remove that term" if label.endswith(")") else f"leave it out, as in `y ~ . - {label}`"
