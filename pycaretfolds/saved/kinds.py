"""Every kind of record that a model file may hold, under a name that never changes.

The names, and those of the stored fields, are the format: a class may move or be renamed, but
files that were written before must go on loading. tests/saved/layout.json pins them.
"""

import functools
import importlib
import inspect
from dataclasses import dataclass
from typing import Any

from pycaretfolds.saved.left_out import LEFT_OUT


def imported(path: str) -> Any:
    """Import what this module, never a file, names. A leading dot stands for the package."""
    module, name = path.rsplit(".", 1)
    return getattr(importlib.import_module(module, "pycaretfolds"), name)


@dataclass(frozen=True)
class Kind:
    """A dataclass or named tuple, which is stored field by field.

    `rows` are the fields that describe single training rows, and are left out. `optional` ones
    are left out if they hold a user's function. `cached` properties are worked out while the rows
    are there. A class that must be stored otherwise has a `form`: a dataclass with `of(object)`
    and `restored()`. `also` lists the other classes that are stored as this kind.
    """

    path: str
    rows: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    cached: tuple[str, ...] = ()
    form: str | None = None
    also: tuple[str, ...] = ()

    @functools.cached_property
    def _stored_class(self) -> Any:
        return imported(self.form or self.path)

    @functools.cached_property
    def fields(self) -> dict[str, str]:
        """Each stored field's name, and the attribute behind it."""
        names = inspect.signature(self._stored_class).parameters
        return {name.lstrip("_"): name for name in (*names, *self.cached)}

    def parts(self, value: Any) -> dict[str, Any]:
        """Return what is to be stored."""
        source = self._stored_class.of(value) if self.form else value
        left_out = {name for name in self.rows if getattr(source, name, LEFT_OUT) is not None}
        return {
            name: LEFT_OUT if name in left_out else getattr(source, attribute)
            for name, attribute in self.fields.items()
        }

    def build(self, parts: dict[str, Any]) -> Any:
        """Make the object again. A field that a file lacks takes its default."""
        given = {self.fields[name]: part for name, part in parts.items() if name not in self.cached}
        value = self._stored_class(**given)
        for name in self.cached:
            vars(value)[name] = parts[name]
        return value.restored() if self.form else value


def _formed(path: str, form: str, *also: str) -> Kind:
    return Kind(path, form=f".saved.{form}", also=also)


_OWN_RULES = ("summaryFunction", "selectionFunction", "preProcOptions")
_NETWORK_ROWS = ("rows", "targets", "answers")

#: What `save_model` takes.
MODELS = {
    "train": Kind(".training.train.result.Train", rows=("pred",)),
    "rfe": Kind(".training.rfe.result.RFE", rows=("pred",)),
    "kfoldLM": _formed(
        ".training.kfold_lm.result.KFoldLM", "linear.StoredKFold", ".saved.linear.LoadedKFold"
    ),
    "linear model": _formed(
        ".stats.statsmodels_fits.LinearResults",
        "linear.StoredLinearModel",
        ".stats.statsmodels_fits.GeneralizedResults",
        ".stats.fitted.LinearModel",
        ".stats.fitted.GeneralizedLinearModel",
        ".saved.linear.LoadedLinear",
        ".saved.linear.LoadedGeneralized",
    ),
    "preProcess": Kind(".preprocess.pre_process.PreProcess"),
    "dummyVars": Kind(".formula.dummies.DummyVars"),
    "BoxCoxTrans": Kind(".preprocess.box_cox.BoxCoxTransformation"),
    "glmnet": Kind(".models.glmnet.result.ElasticNetPath"),
    "cv_glmnet": Kind(".models.glmnet.cv_result.CrossValidatedPath", rows=("fit_preval",)),
    "lda": Kind(".models.discriminant.lda.LDA", rows=("training",)),
    "qda": Kind(".models.discriminant.qda.QDA", rows=("training",)),
    "knn3": Kind(".models.knn.model.Neighbours", rows=("labels",)),
    "naiveBayes": Kind(".models.naive_bayes.result.NaiveBayesModel"),
    "nnet": Kind(".models.nnet.results.Nnet", rows=_NETWORK_ROWS),
    "multinom": Kind(".models.nnet.multinomial.Multinom", rows=_NETWORK_ROWS),
    "ksvm": Kind(".models.svm.ksvm_result.Ksvm", rows=("fitted_values",)),
    "svm": Kind(
        ".models.svm.svm_result.Svm", rows=("fitted_values", "decision_values", "residual_values")
    ),
    "rpart": Kind(".models.rpart.result.RpartTree", rows=("labels", "ends")),
    "bagging": Kind(".models.rpart.bagging.BaggedModel"),
    "randomForest": Kind(
        ".models.forest.result.RandomForestFit",
        rows=("y", "predicted", "oob_times", "votes", "inbag", "proximity"),
    ),
    "ranger": Kind(".models.ranger.result.RangerForest", rows=("predictions", "inbag_counts")),
    "gbm": Kind(
        ".models.boosting.result.GbmModel",
        rows=("data", "cv_fitted"),
        cached=("train_error", "valid_error"),
    ),
}

KINDS = MODELS | {
    # Resampling and tuning
    "provenance": Kind(".rbase.provenance.Provenance"),
    "folds": Kind(".resampling.folds.Folds"),
    "row sets": Kind(".resampling.row_sets.PackedRowSets"),
    "row complements": Kind(".resampling.row_sets.Complements"),
    "row ranges": Kind(".resampling.row_sets.Ranges"),
    "trainControl": Kind(".training.train.control.TrainControl", optional=_OWN_RULES),
    "train heading": Kind(".training.train.result.Heading"),
    "train fit": _formed(
        ".training.train.final_fit.FinalFit",
        "trained.StoredFit",
        ".saved.trained.LoadedFit",
        ".saved.from_r.predictor.FitFromR",
    ),
    "fit left in R": Kind(".saved.from_r.predictor.UnusableFit"),
    "train method": Kind(".saved.trained.Method"),
    "train transform": Kind(".training.train.pipeline.Transform"),
    "rfeControl": Kind(".training.rfe.control.RfeControl"),
    "rfe functions": Kind(
        ".training.rfe.functions.RfeFunctions",
        optional=("fit", "pred", "rank", "summary", "selectSize", "selectVar"),
    ),
    "rfe fit": Kind(".training.rfe.final_fit.SubsetFit"),
    # From a table to a model's columns
    "factor": Kind(".rbase.factor.Factor"),
    "terms": _formed(".formula.terms.Terms", "formulas.StoredTerms"),
    "design": _formed(".formula.design.Encoder", "formulas.StoredEncoder"),
    "learnt": Kind(".formula.calls.Memory"),
    "number column": _formed(".formula.values.Numbers", "formulas.StoredNumbers"),
    "text column": _formed(".formula.values.Text", "formulas.StoredText"),
    "polynomial": Kind(".formula.polynomials.Recurrence"),
    "schema": Kind(".saved.schema.GuardedSchema", also=(".models.direct.schema.Schema",)),
    "source": Kind(".models.protocol.Source"),
    "term reader": Kind(".models.data.readers.TermReader"),
    "column reader": Kind(".models.data.readers.ColumnReader"),
    "variable reader": Kind(".models.direct.variables.VariableReader"),
    # Preprocessing
    "steps": Kind(".preprocess.pipeline.Steps", optional=("knnSummary",)),
    "fitted steps": Kind(".preprocess.pipeline.FittedSteps"),
    "placed step": Kind(".preprocess.pipeline.Placed"),
    "centre and scale": Kind(".preprocess.linear.Standardise"),
    "range step": Kind(".preprocess.linear.Rescale"),
    "pca step": Kind(".preprocess.linear.Rotate"),
    "BoxCox step": Kind(".preprocess.power.BoxCox"),
    "YeoJohnson step": Kind(".preprocess.power.YeoJohnson"),
    "medianImpute step": Kind(".preprocess.impute.MedianImpute"),
    "knnImpute step": Kind(".preprocess.impute.NeighbourImpute"),
    # Linear models
    "family": Kind(".stats.families.Family"),
    "stopping rule": Kind(".stats.reweighting.StoppingRule"),
    "least squares": Kind(".rbase.least_squares.LeastSquares"),
    "term columns": Kind(".stats.origin.TermColumns"),
    "row coder": Kind(".stats.new_rows.RowCoder"),
    "formula reader": Kind(".stats.new_rows.FormulaReader"),
    "source reader": Kind(".models.linear.final_model._SourceReader"),
    "lm summary": Kind(".saved.linear.LoadedSummary", rows=("residuals",)),
    "glm summary": Kind(".stats.summaries.GeneralizedSummary", rows=("deviance_resid",)),
    "lm fit": Kind(".models.linear.lm.LinearFit"),
    "glm fit": Kind(".models.linear.glm.GeneralizedLinearFit"),
    "stepwise fit": Kind(".models.subsets.stepwise.StepwiseFit"),
    "stepwise step": Kind(".stats.term_search.Step"),
    "stepwise criterion": Kind(".stats.single_terms.Criterion"),
    "leaps fit": Kind(".models.subsets.leaps.GreedyFit"),
    "leaps subsets": Kind(".models.subsets.greedy.Nested"),
    "regsubsets": Kind(".models.subsets.regsubsets.Subsets"),
    "glmnet fit": Kind(".models.glmnet.model.ElasticNetFit"),
    "glmnet path": Kind(".models.glmnet.solver.Path"),
    "glmnet options": Kind(
        ".models.glmnet.options.PathOptions", also=(".models.glmnet.model.ElasticNet",)
    ),
    "enet": Kind(".models.lars.fitted.LeastAnglePath"),
    "enet fit": Kind(".models.lars.fitted.LeastAngleFit"),
    "enet knots": Kind(".models.lars.path.Knots"),
    "enet aliasing": Kind(".models.lars.aliasing.Aliasing"),
    "mvr": Kind(".models.components.fitted.ComponentSummary"),
    "component fit": Kind(".models.components.fitted.ComponentFit"),
    "components": Kind(".models.components.extraction.Components"),
    # Other classifiers, networks and support vectors
    "lda fit": Kind(".models.discriminant.lda.LdaFit"),
    "qda fit": Kind(".models.discriminant.qda.QdaFit"),
    "knn fit": Kind(".models.knn.model.NeighbourFit"),
    "naiveBayes fit": Kind(".models.naive_bayes.fitted.BayesFit"),
    "naive_bayes fit": Kind(".models.naive_bayes.fitted.NaiveBayesFit"),
    "nb fit": Kind(".models.naive_bayes.fitted.KlarFit"),
    "bayes tables": Kind(".models.naive_bayes.tables.Tables"),
    "nnet fit": Kind(".models.nnet.fitted.NetworkFit"),
    "multinom fit": Kind(".models.nnet.fitted.MultinomFit"),
    "network": Kind(".models.nnet.network.Network"),
    "network layout": Kind(".models.nnet.network.Layout"),
    "ksvm fit": Kind(".models.svm.kernlab.KernlabFit"),
    "svm fit": Kind(".models.svm.e1071.LibsvmFit"),
    "svm machines": Kind(".models.svm.machines.Machines"),
    "svm machine": Kind(".models.svm.machines.Machine"),
    "svm kernel": Kind(".models.svm.kernel_functions.KernelFunction"),
    "svm scaling": Kind(".models.svm.scaling.Scaling"),
    "svm fold scores": Kind(".models.svm.svm_result.FoldScores"),
    # Trees
    "nodes": Kind(".models.trees.Nodes"),
    "rpart fit": _formed(".models.rpart.model.PrunedTrees", "trained.StoredTree"),
    "treebag fit": _formed(".models.rpart.bagging.Bag", "trained.StoredBag"),
    "rpart tree": Kind(".models.rpart.fitted.GrownTree"),
    "rpart nodes": Kind(".models.rpart.workspace.NodeRecords"),
    "rpart splits": Kind(".models.rpart.workspace.Splits"),
    "rf fit": Kind(
        ".models.forest.model.JudgedFit", rows=("record",), also=(".models.forest.model.ForestFit",)
    ),
    "rf forest": Kind(".models.forest.growth.Forest"),
    "rf trees": Kind(".models.forest.trees.Trees"),
    "ranger fit": Kind(
        ".models.ranger.model.FinalForest",
        rows=("record",),
        also=(".models.ranger.model.ResampleFit",),
    ),
    "ranger forest": Kind(".models.ranger.forest.Forest"),
    "ranger trees": Kind(".models.ranger.trees.Trees"),
    "gbm fit": Kind(".models.boosting.model.BoostedTrees"),
    "gbm trees": Kind(".models.boosting.trees.Trees"),
    "gbm levels": Kind(".models.boosting.levels.LevelCoding"),
    "xgbTree fit": Kind(".models.xgb.fitted.ExtremeBoostedTrees"),
}

#: Functions that a model may refer to. Loading calls none of them.
FUNCTIONS = {
    **{name: f"numpy.{name}" for name in ("mean", "median")},
    **{
        name: f".metrics.summaries.{name}"
        for name in "defaultSummary twoClassSummary multiClassSummary prSummary mnLogLoss".split()  # noqa: SIM905
    },
    **{name: f".training.train.selection_rules.{name}" for name in ("best", "oneSE", "tolerance")},
    **{
        name: f".training.rfe.picking.{name}"
        for name in ("pickSizeBest", "pickSizeTolerance", "pickVars")
    },
    **{
        f"{family}Funcs {part}": f".training.rfe.functions.{family}_{part}"
        for family in ("lm", "rf", "caret")
        for part in ("fit", "pred", "rank")
    },
}

_NAMES = {
    f"pycaretfolds{path}": name for name, kind in KINDS.items() for path in (kind.path, *kind.also)
}


def kind_name(value: object) -> str | None:
    """Name a value's kind. A user's subclass has none, as it may predict in another way."""
    return _NAMES.get(f"{type(value).__module__}.{type(value).__qualname__}")


def function_name(value: object) -> str | None:
    """Name one of `FUNCTIONS`."""
    known = FUNCTIONS.items() if callable(value) else ()
    return next((name for name, path in known if imported(path) is value), None)
