"""Seeded random calls of lm and glm on messy tables, and the same calls written in R."""

import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds import glm, lm

FAMILIES = [
    *[None] * 7,
    *[("binomial", link) for link in ("logit", "logit", "logit", "probit", "cloglog", "cauchit")],
    *[("poisson", link) for link in ("log", "log", "sqrt")],
    *[("gaussian", link) for link in ("identity", "log")],
    *[("Gamma", link) for link in ("inverse", "log")],
    ("inverse.gaussian", "log"),
    ("inverse.gaussian", "1/mu^2"),
    ("quasibinomial", "logit"),
    ("quasipoisson", "log"),
]
TERMS = [
    *("a", "b", "g", "h", "flag", "rank", "`odd name`", "log(size)", "I(a^2)", "scale(b)"),
    *("a * b", "a * h", "g * h", "b:g", "h / a", "(a + b + h)^2", "factor(count > 2)"),
    *("poly(a, 2)", "poly(size, 3)", "ns(b, 3)", "bs(size, 4)", "a + twice_a", "g + copy_of_g"),
]


def messy_table(draw, rows):
    """Rows are labelled from 1, as R labels them."""
    a, b, size = draw.normal(size=rows), draw.normal(size=rows), draw.uniform(1, 9, rows)
    g = draw.choice(["low", "Mid", "top"], rows)
    signal = 0.5 * a - 0.3 * b + 0.4 * (g == "top")
    trials = draw.randint(1, 9, rows)
    successes = draw.binomial(trials, 1 / (1 + np.exp(-signal)))
    is_event = draw.uniform(size=rows) < 1 / (1 + np.exp(-0.7 * signal))
    columns = {
        "y": 3 + signal + draw.normal(size=rows),
        "amount": draw.gamma(30, np.exp(1 + 0.2 * signal) / 30),
        "visits": draw.poisson(np.exp(2 + 0.3 * signal)),
        "event": is_event.astype(int),
        "is_event": is_event,
        "outcome": pd.Categorical(np.where(is_event, "ill", "well"), ["well", "ill"]),
        "successes": successes,
        "failures": trials - successes,
        "a": a,
        "b": b,
        "size": size,
        "twice_a": 2 * a,
        "odd name": draw.normal(size=rows) * 1000,
        "g": g,
        "copy_of_g": g,
        "h": pd.Categorical(draw.choice(["v", "u"], rows), ["v", "unused", "u"]),
        "flag": draw.uniform(size=rows) < 0.5,
        "rank": pd.Categorical(draw.choice(list("abcd"), rows), list("dcba"), ordered=True),
        "count": draw.randint(0, 6, rows),
    }
    return pd.DataFrame(columns, range(1, rows + 1)).round(3).assign(twice_a=lambda t: 2 * t["a"])


@dataclass
class Case:
    formula: str
    family: tuple[str, str] | None
    data: pd.DataFrame
    new: pd.DataFrame
    options: dict

    def fit(self):
        if self.family is None:
            return lm(self.formula, self.data, **self.options)
        name, link = self.family
        family = getattr(pycaretfolds, name.replace(".", "_"))(link)
        return glm(self.formula, family, self.data, **self.options)

    def r_call(self):
        """Each argument is a variable of its own name, which is how our printouts write them."""
        parts = [self.formula, "data = data"]
        if self.family is not None:
            name, link = self.family
            usual = getattr(pycaretfolds, name.replace(".", "_"))().link_name
            parts.append(f"family = {name}({'' if link == usual else f'link = {link!r}'})")
        for name, value in self.options.items():
            parts.append(f"{name.replace('_', '.')} = {value if isinstance(value, str) else name}")
        return f"{'lm' if self.family is None else 'glm'}({', '.join(parts)})"

    def r_variables(self):
        vectors = {name: v for name, v in self.options.items() if not isinstance(v, str)}
        if "subset" in vectors and vectors["subset"].dtype != bool:
            vectors["subset"] = vectors["subset"] + 1
        return {"data": self.data, "new": self.new, **vectors}


def random_case(seed):
    choose, draw = random.Random(seed), np.random.RandomState(seed)
    family = FAMILIES[seed % len(FAMILIES)]
    is_binary = family is not None and "binomial" in family[0]
    rows = choose.randint(150, 200) if is_binary else choose.randint(50, 90)
    data = messy_table(draw, rows)
    new = messy_table(draw, 6).sample(frac=1, axis=1, random_state=draw)
    new["size"] = new["size"].clip(2, 8)
    terms = choose.sample(TERMS, choose.randint(1, 3))
    if choose.random() < 0.25 and (family is None or family[1] not in ("inverse", "1/mu^2")):
        terms.append("offset(log(size) / 9)")
    if choose.random() < 0.15 and (family is None or family[1] in ("logit", "identity")):
        terms.insert(0, "0")
    formula = f"{choose.choice(_responses(family))} ~ {' + '.join(terms)}"

    options = {}
    if choose.random() < 0.3:
        options["subset"] = choose.choice(
            ["size > 2", draw.uniform(size=rows) < 0.8, draw.permutation(rows)[: rows * 4 // 5]]
        )
    if choose.random() < 0.35:
        options["weights"] = choose.choice(
            ["count", draw.randint(0, 4, rows) * 1.0, draw.randint(1, 4, rows) * 1.0]
        )
    if choose.random() < 0.35:
        # poly refuses gaps in R too, so they go elsewhere.
        for column in ("b", "g", "odd name", "y", "amount", "visits"):
            data[column] = data[column].mask(draw.uniform(size=rows) < 0.04)
        new.loc[2, "b"] = np.nan
        if choose.random() < 0.4 and "weights" not in options:
            options["na_action"] = "na.exclude"
    return Case(formula, family, data, new, options)


def _responses(family):
    if family is None:
        return ["y", "y", "log(amount)", "is_event"]
    if "binomial" in family[0]:
        return ["event", "is_event", "outcome", "cbind(successes, failures)"]
    return ["visits"] if "poisson" in family[0] else ["amount"]
