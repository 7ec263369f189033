"""Small tables with the faults of real ones, and new rows to predict."""

import datetime
from dataclasses import dataclass

import pandas as pd

NEW_ROWS = 9
#: Each kind of mess, and the share of tables that have it.
MESSES = {
    "text": 0.35,
    "category": 0.3,
    "ordered": 0.2,
    "boolean": 0.25,
    "date": 0.12,
    "dates as timestamps": 0.5,
    "count": 0.3,
    "constant": 0.08,
    "duplicate": 0.08,
    "rare level": 0.15,
    "unused level": 0.15,
    "gaps": 0.4,
    "gaps in labels": 0.3,
    "level beside gaps": 0.3,
    "gap in outcome": 0.1,
    "odd names": 0.15,
    "shuffled index": 0.3,
    "repeated index": 0.15,
    "new gaps": 0.5,
    "new level": 0.08,
    "new level beside a gap": 0.12,
}
LABELLED = {"text", "category", "ordered", "date"}
_ODD_NAMES = {"a": "net income", "b": "2nd", "count": "n-visits", "text": "größe", "boolean": "if"}


@dataclass(frozen=True)
class Tables:
    """`names` gives each column's name by its role: "a", "b", "c" or a kind of mess."""

    x: pd.DataFrame
    y: pd.Series
    new: pd.DataFrame
    names: dict


def messy_tables(random, rows, classes, messes):
    """Draw training and new rows. With no `classes`, the outcome is a number."""
    columns, signal = _columns(random, rows + NEW_ROWS, messes)
    y = _outcome(random, signal[:rows], classes)
    training, new = range(rows), range(rows, rows + NEW_ROWS)
    _spoil_training_rows(random, columns, y, training, messes)
    _spoil_new_rows(random, columns, new, messes)

    names = {
        role: _ODD_NAMES.get(role, role) if "odd names" in messes else role for role in columns
    }
    order = random.sample(list(columns), len(columns))
    x = _table(columns, order, training, messes).rename(columns=names)
    random.shuffle(order)
    new = _table(columns, order, new, messes).rename(columns=names).assign(unused=1.5)
    x.index, new.index = _index(random, rows, messes), _index(random, NEW_ROWS, messes)
    y = pd.Series(pd.Categorical(y, classes) if classes else y, x.index, name="y")
    return Tables(x, y, new, names)


def _columns(random, rows, messes):
    def draw(one):
        return [one() for _ in range(rows)]

    columns = {
        "a": draw(lambda: round(random.gauss(0, 1), 4)),
        "b": draw(lambda: round(random.lognormvariate(0.5, 0.6), 4)),
        "c": draw(lambda: round(random.uniform(1, 9), 4)),
    }
    signal = [a + 0.4 * b - 0.15 * c for a, b, c in zip(*columns.values(), strict=True)]
    choices = {
        "text": ["north", "South", "east end"],
        "category": ["z", "m", "k"],
        "ordered": ["low", "mid", "high"],
        "boolean": [False, True],
        "count": [0, 1, 2, 3, 4],
    }
    for role, values in choices.items():
        if role in messes:
            columns[role] = draw(lambda values=values: random.choice(values))
            effects = {value: random.gauss(0, 0.5) for value in values}
            signal = [s + effects[value] for s, value in zip(signal, columns[role], strict=True)]
    if "date" in messes:
        first = (datetime.datetime if "dates as timestamps" in messes else datetime.date)(
            2020, 1, 1
        )
        columns["date"] = draw(lambda: first + datetime.timedelta(random.randrange(900)))
    if "constant" in messes:
        columns["constant"] = [2.0] * rows
    if "duplicate" in messes:
        columns["duplicate"] = list(columns["c"])
    return columns, signal


def _outcome(random, signal, classes):
    noisy = [round(value + random.gauss(0, 1.2), 4) for value in signal]
    if not classes:
        return noisy
    shares = [0.4] if len(classes) == 2 else [0.28, 0.62]
    cuts = [sorted(noisy)[int(share * len(noisy))] for share in shares]
    return [classes[sum(value >= cut for cut in cuts)] for value in noisy]


def _spoil_training_rows(random, columns, y, rows, messes):
    factors = [role for role in ("text", "category") if role in columns]
    if "rare level" in messes and factors:
        for row in random.sample(rows, random.randint(1, 3)):
            columns[factors[0]][row] = "rare"
    if "gaps" not in messes:
        return
    roles = ["b", random.choice(list(columns)) if "gaps in labels" in messes else "a"]
    for role in roles:
        for row in random.sample(rows, random.randint(2, 5)):
            columns[role][row] = None
    if "level beside gaps" in messes and factors:
        for row in rows:
            if columns["b"][row] is None:
                columns[factors[-1]][row] = "beside"
    if "gap in outcome" in messes:
        y[random.choice(rows)] = None


def _spoil_new_rows(random, columns, rows, messes):
    factor = next((role for role in ("text", "category") if role in columns), None)
    if "new gaps" in messes:
        for row in random.sample(rows, 2):
            columns[random.choice(list(columns))][row] = None
    if factor and "new level" in messes:
        columns[factor][random.choice(rows)] = "novel"
    if factor and "new level beside a gap" in messes:
        row = random.choice(rows)
        columns[factor][row], columns["a"][row] = "novel", None


def _table(columns, order, rows, messes):
    return pd.DataFrame(
        {role: _typed(role, columns[role][rows.start : rows.stop], messes) for role in order}
    )


def _typed(role, values, messes):
    unused = ["unused"] if "unused level" in messes else []
    if role == "category":
        extra = [level for level in ("rare", "beside", "novel") if level in values]
        return pd.Categorical(values, ["z", *unused, "m", "k", *extra])
    if role == "ordered":
        return pd.Categorical(values, ["low", "mid", *unused, "high"], ordered=True)
    if None in values and role in ("boolean", "count"):
        return pd.array(values, "boolean" if role == "boolean" else "Int64")
    return pd.Series(values)


def _index(random, rows, messes):
    if "repeated index" in messes:
        return [random.randrange(rows // 2) for _ in range(rows)]
    return random.sample(range(rows), rows) if "shuffled index" in messes else range(rows)
