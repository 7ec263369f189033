"""One call, drawn from a method's name and a seed. A new method leaves the others' cases alone."""

from dataclasses import dataclass, field
from random import Random

from pycaretfolds.models.registry import METHODS, model_class
from sweep.tables import LABELLED, MESSES, Tables, messy_tables

SWEPT = (*METHODS, "kfoldLM")


@dataclass(frozen=True)
class Needs:
    """What a method needs for its cases to be quick and worth running."""

    options: dict = field(default_factory=dict)
    #: More options, where the outcome is a number.
    for_numbers: dict = field(default_factory=dict)
    #: More options, where the inputs' last bits differ from R's and a long fit would magnify that.
    for_inexact_inputs: dict = field(default_factory=dict)
    least_rows: int = 40
    most_classes: int = 3
    longest_tuning: int = 3
    never: tuple = ()
    #: R stops or crashes at text or booleans in `x`, so it is given them as factors.
    factors_in_r: bool = False
    #: R hands text in `x` to Fortran as if it were numbers, and crashes.
    crashes_on_labels: bool = False


NEEDS = {
    "glm": Needs(most_classes=2),
    "glmStepAIC": Needs(most_classes=2),
    "leapForward": Needs(crashes_on_labels=True),
    "leapBackward": Needs(crashes_on_labels=True),
    "qda": Needs(least_rows=80),
    "nnet": Needs(for_numbers={"linout": True}, for_inexact_inputs={"maxit": 5}),
    "multinom": Needs(for_inexact_inputs={"maxit": 5}),
    "treebag": Needs(factors_in_r=True),
    "rf": Needs({"ntree": 15}),
    "ranger": Needs({"num_trees": 12}),
    "gbm": Needs({"verbose": False}, least_rows=90, factors_in_r=True),
    "xgbTree": Needs({"verbosity": 0, "nthread": 1}, longest_tuning=1),
    "svmLinear": Needs(never=("date",)),  # left unscaled, a date takes minutes in R
    "svmLinear2": Needs(never=("date",)),
    "svmPoly": Needs(never=("date",)),
}
_STEPS = [
    ["center", "scale"],
    ["center"],
    ["range"],
    ["zv"],
    ["nzv"],
    ["zv", "corr"],
    ["zv", "center", "scale"],
    ["BoxCox"],
    ["YeoJohnson"],
    ["zv", "pca"],
]
_INEXACT_STEPS = {"pca", "YeoJohnson"}
_METRIC_OF = {"twoClassSummary": "ROC", "mnLogLoss": "logLoss"}
_FORMULAS = ["y ~ .", "y ~ .", "y ~ .", "y ~ . - {c}", "y ~ . + {a}:{c}", "y ~ . + log({c})"]
_LINEAR_FORMULAS = [*_FORMULAS, "y ~ . - 1", "y ~ . - {c} + poly({c}, 2)", "y ~ . + offset({c})"]


@dataclass(frozen=True)
class Case:
    """With no `formula`, the call is `train(x, y)`. `arguments` are spelt as in Python."""

    method: str
    seed: int
    messes: frozenset
    tables: Tables
    formula: str | None
    control: dict
    arguments: dict
    predict_arguments: dict

    @property
    def needs(self):
        return NEEDS.get(self.method, Needs())

    @property
    def parameters(self):
        return list(model_class(self.method).parameters) if self.method in METHODS else []

    @property
    def steps(self):
        return self.arguments.get("preProcess", [])

    @property
    def classes(self):
        y = self.tables.y
        return list(y.cat.categories) if y.dtype == "category" else []

    def __str__(self):
        shown = {name: "..." if name == "weights" else x for name, x in self.arguments.items()}
        return (
            f"{self.formula or 'x, y'}; {len(self.classes)} classes; {self.control}; {shown}; "
            f"predict {self.predict_arguments}; {', '.join(sorted(self.messes))}"
        )


def draw_case(method, seed):
    random, needs = Random(f"{method} {seed}"), NEEDS.get(method, Needs())
    messes = {mess for mess, share in MESSES.items() if random.random() < share} - {*needs.never}
    rows = needs.least_rows + random.randrange(30)
    if method == "kfoldLM":
        return _kfold_case(random, seed, rows, messes)

    model, by_formula = model_class(method), random.random() < 0.6
    # Most calls are ones that a user would keep; the rest try the refusals.
    sensible = random.random() < 0.9
    if (sensible or needs.crashes_on_labels) and not by_formula:
        messes -= {"gap in outcome", *(LABELLED if model.input_kind == "numbers" else ())}
    classes = []
    if random.choice(model.tasks) == "classification":
        classes = ["yes", "no", "maybe"][: random.randint(2, needs.most_classes)]
    tables = messy_tables(random, rows, classes, messes)
    control = _scheme(random, rows) | _scoring(random, model, classes)
    arguments = needs.options | _preparation(random, model, messes, by_formula, sensible)
    if not classes and sensible:
        arguments |= needs.for_numbers
    # The last bits of R's polynomial contrasts depend on its BLAS.
    if _INEXACT_STEPS & {*arguments.get("preProcess", ())} or "ordered" in messes:
        arguments |= needs.for_inexact_inputs
    if model.parameters:
        arguments["tuneLength"] = (
            1 if control["method"] == "none" else random.randint(1, needs.longest_tuning)
        )
        if random.random() < 0.25 and control["method"] != "LOOCV":  # both would take minutes
            control["search"] = "random"
    if random.random() < (0.25 if model.uses_weights else 0.03):
        arguments["weights"] = _weights(random, rows)
    if metric := _METRIC_OF.get(control.get("summaryFunction")):
        arguments["metric"] = metric
    formula = _formula(random, _FORMULAS, tables) if by_formula else None
    keeps_gaps = {"na_action": "na.pass"} if by_formula and random.random() < 0.35 else {}
    return Case(method, seed, frozenset(messes), tables, formula, control, arguments, keeps_gaps)


def _kfold_case(random, seed, rows, messes):
    tables = messy_tables(random, rows, [], messes)
    arguments = {"k": random.choice([3, 5, 10, rows]), "repeats": random.choice([1, 1, 2])}
    if random.random() < 0.3:
        arguments["weights"] = _weights(random, rows)
    formula = _formula(random, _LINEAR_FORMULAS, tables)
    return Case("kfoldLM", seed, frozenset(messes), tables, formula, {}, arguments, {})


def _formula(random, shapes, tables):
    quoted = {role: f"`{name}`" for role, name in tables.names.items()}
    return random.choice(shapes).format(**quoted)


def _weights(random, rows):
    return [round(random.uniform(0.2, 3), 3) for _ in range(rows)]


def _scheme(random, rows):
    window = {"initialWindow": rows - 16, "horizon": 5, "skip": 3}
    shares = [
        (30, {"method": "cv", "number": 3}),
        (10, {"method": "repeatedcv", "number": 2, "repeats": 2}),
        (20, {"method": "boot", "number": 3}),
        (8, {"method": "boot632", "number": 2}),
        (14, {"method": "LGOCV", "number": 2, "p": 0.7}),
        (8, {"method": "timeslice", "fixedWindow": random.random() < 0.5} | window),
        (2, {"method": "LOOCV"}),
        (6, {"method": "none"}),
    ]
    weights, schemes = zip(*shares, strict=True)
    return random.choices(schemes, weights)[0]


def _scoring(random, model, classes):
    control = {}
    if model.parameters and random.random() < 0.2:
        control["selectionFunction"] = random.choice(["oneSE", "tolerance"])
    if classes and random.random() < 0.2:
        control["sampling"] = random.choice(["up", "down"])
    if classes and model.has_probabilities and random.random() < 0.55:
        summaries = ["defaultSummary", "mnLogLoss", *["twoClassSummary"] * (len(classes) == 2)]
        control |= {"classProbs": True, "summaryFunction": random.choice(summaries)}
    return control


def _preparation(random, model, messes, by_formula, sensible):
    steps = list(random.choice(_STEPS)) if random.random() < 0.45 else []
    if sensible and by_formula and steps == ["YeoJohnson"]:
        steps = []
    arguments = {}
    if "gaps" in messes and sensible:
        ways = ["impute", *["omit"] * by_formula, *["pass"] * (model.input_kind != "numbers")]
        way = "omit" if by_formula and "gap in outcome" in messes else random.choice(ways)
        if way == "impute":
            steps.append(random.choice(["medianImpute", "knnImpute"]))
        if by_formula:
            arguments["na_action"] = "na.omit" if way == "omit" else "na.pass"
    return arguments | ({"preProcess": steps} if steps else {})
