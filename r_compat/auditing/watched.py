"""Which of R's functions the audit watches, derived from the twins where there are any."""

import sys
from typing import Any

import pycaretfolds
import r_compat
from pycaretfolds.core.arguments import NA_ACTIONS
from pycaretfolds.core.r_names import OTHER_CARET_FUNCTIONS
from pycaretfolds.core.unsupported import SYNONYMS
from r_compat.checking.mirrored import MIRRORED
from r_compat.twins.direct import RFunction

PUBLIC_NAMES = frozenset(vars(pycaretfolds)["__all__"])
#: R's functions that an argument such as `knnSummary` may be, and that numpy has too.
NUMPY_FUNCTIONS = ("mean", "median")
#: R's generics that are methods of the result in Python.
METHODS = ("diff",)
#: Generics that scripts also call on tables and vectors, which has nothing to do with a model.
_FOR_MODELS = ("summary", "diff")
#: Where mirrored functions live, besides the packages that the twins of direct calls name.
#: Matrix and stats4 have generics of their own that mask R's.
_HOMES = "base stats utils caret boot car caTools class dplyr pROC rsample Matrix stats4"

#: Well-known modelling calls. Those that have no twin are reported as unsupported.
_MODELLING = {
    "adabag": "bagging boosting",
    "boot": "boot boot.ci",
    "C50": "C5.0",
    "car": "Anova boxCox boxTidwell durbinWatsonTest linearHypothesis ncvTest outlierTest",
    "caretEnsemble": "caretEnsemble caretList caretStack",
    "caTools": "colAUC",
    "class": "knn.cv",
    "Cubist": "cubist",
    "DMwR": "SMOTE",
    "e1071": "best.svm best.tune tune tune.svm",
    "earth": "earth",
    "elasticnet": "cv.enet enet",
    "foreach": "%dopar%",
    "gam": "gam",
    "gbm": "gbm.fit gbm.more",
    "glmnet": "assess.glmnet confusion.glmnet roc.glmnet",
    "ipred": "bagging",
    "kknn": "kknn train.kknn",
    "klaR": "NaiveBayes rda",
    "lars": "cv.lars lars",
    "leaps": "regsubsets",
    "lightgbm": "lgb.train lightgbm",
    "lme4": "glmer lmer",
    "lmtest": "bptest coeftest dwtest lrtest",
    "MASS": "boxcox glm.nb lm.ridge polr rlm stdres studres",
    "mgcv": "bam gam",
    "mice": "mice",
    "naivebayes": "naive_bayes",
    "neuralnet": "neuralnet",
    "nlme": "gls lme nlme",
    "parallel": "clusterApply clusterApplyLB clusterCall clusterEvalQ clusterMap parLapply "
    "parLapplyLB parSapply parSapplyLB parApply",
    "parsnip": "fit fit_xy",
    "party": "cforest ctree",
    "partykit": "cforest ctree",
    "pls": "mvr pcr plsr",
    "pROC": "ci.coords ci.se ci.sp ci.thresholds multiclass.roc smooth",
    "randomForest": "combine grow partialPlot rfcv rfImpute tuneRF",
    "recipes": "bake prep recipe",
    "ROCR": "performance prediction",
    "ROSE": "ovun.sample ROSE",
    "rpart": "xpred.rpart",
    "rsample": "group_vfold_cv initial_time_split loo_cv mc_cv",
    "smotefamily": "SMOTE",
    "stats": "add1 aov arima covratio dfbeta dfbetas dffits drop1 extractAIC factanal hclust "
    "influence.measures kmeans lm.fit loess manova nls prcomp princomp smooth.spline TukeyHSD",
    "survival": "coxph survfit survreg",
    "tree": "cv.tree prune.misclass prune.tree tree",
    "tune": "fit_resamples last_fit tune_grid",
    "xgboost": "xgb.cv xgb.train xgboost",
}
#: Packages whose functions above run the script's code where it cannot be watched.
ELSEWHERE = ("foreach", "parallel")
#: caret's functions that fit or score nothing.
_NOT_MODELLING = ("Plot", "plot", "panel_", "Theme", "Info", "Control", "Sim", "LPH07", "SLC14")

#: Not reported, but their draws inside an argument are not the call's own.
_DRAWING = {
    "base": "jitter sample.int",
    "MASS": "mvrnorm",
    "stats": "rbeta rcauchy rchisq rexp rf rgamma rgeom rhyper rlnorm rlogis rmultinom rnbinom "
    "rpois rt rweibull",
}


def python_name(name: str) -> str:
    """Spell a function of R's as pycaretfolds does."""
    return name.replace(".", "_")


def direct_functions() -> dict[str, RFunction]:
    """Return what the twins of direct calls declare, by R's name for the function."""
    modules = {getattr(r_compat, name).__module__ for name in MIRRORED}
    declared = (value for module in sorted(modules) for value in vars(sys.modules[module]).values())
    return {value.name: value for value in declared if isinstance(value, RFunction)}


def what_to_watch() -> dict[str, Any]:
    """Return the settings that R/watch.R reads."""
    direct = direct_functions()
    of_caret = [n for n in OTHER_CARET_FUNCTIONS if not any(part in n for part in _NOT_MODELLING)]
    return {
        "mirrored": _r_spellings([*MIRRORED, *METHODS]),
        "synonyms": SYNONYMS,
        "for_models": list(_FOR_MODELS),
        "homes": sorted({*_HOMES.split(), *(function.package for function in direct.values())}),
        "lacking": {**_by_package(_MODELLING), "caret": _r_spellings(of_caret)},
        "drawing": _by_package(_DRAWING),
        "values": _r_spellings([*PUBLIC_NAMES, *NA_ACTIONS, *NUMPY_FUNCTIONS]),
        "direct": {
            name: {"parts": function.parts, "methods": dict(function.methods)}
            for name, function in direct.items()
        },
    }


def _r_spellings(names: list[str]) -> list[str]:
    """An underscore stands for a dot, unless R has an underscore too."""
    return sorted({*names, *(name.replace("_", ".") for name in names)})


def _by_package(listed: dict[str, str]) -> dict[str, list[str]]:
    return {package: names.split() for package, names in listed.items()}
