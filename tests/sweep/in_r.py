"""A case as R runs it. Errors come back as part of the answer."""

import numpy as np

#: Added to "raw" or "prob" for the predictions of the complete new rows on their own.
ALONE = " of complete rows"

# caret reloads its whole model library and collects garbage on each call, which takes longer than
# these fits. Its own two functions are run where both are skipped; nothing in R is changed.
_QUICK_CARET = """
    if (is.null(getOption("sweep.caret"))) {
        quick <- new.env(parent = asNamespace("caret"))
        models <- getModelInfo()
        quick$getModelInfo <- function(model, ...) models[model]
        quick$system.time <- function(expr) base::system.time(expr, gcFirst = FALSE)
        for (name in c("train.default", "train.formula"))
            quick[[name]] <- `environment<-`(get(name, asNamespace("caret")), quick)
        options(sweep.caret = quick)
    }
    quick <- getOption("sweep.caret")
"""
_AS_FACTORS = """
    as_factor <- function(column) switch(class(column)[1],
        character = factor(column), logical = ordered(column, c(FALSE, TRUE)), column)
    x[] <- lapply(x, as_factor)
    new[] <- lapply(new, as_factor)
"""
_TRAIN = """
    if (!is.null(control$summaryFunction)) control$summaryFunction <- get(control$summaryFunction)
    if (!is.null(arguments$na.action)) arguments$na.action <- as.name(arguments$na.action)
    arguments$trControl <- do.call(trainControl, c(control, savePredictions = "all"))
    inputs <- if (is.null(formula)) list(x = x, y = y)
        else list(as.formula(formula), data = cbind(x, y = y))
    fit <- attempt("train", do.call("train", c(inputs, method = method, arguments), envir = quick))
    answer$after <- runif(1)
    if (is.null(fit)) return(answer)
    answer[c("results", "bestTune", "pred")] <- fit[c("results", "bestTune", "pred")]
    answer$index <- lapply(fit$control$index, as.integer)
    predict_with <- function(rows, type)
        do.call(predict, c(list(fit, rows, type = type), lapply(predicting, get)))
    predict_new("raw", function(rows) plain(predict_with(rows, "raw")))
    if (fit$control$classProbs)
        predict_new("prob", function(rows) as.data.frame(predict_with(rows, "prob")))
"""
_KFOLD = """
    data <- cbind(x, y = y)
    fit_on <- function(rows) do.call(lm, list(
        as.formula(formula), data[rows, ], weights = arguments$weights[rows]))
    attempt("train", {
        index <- if (arguments$repeats > 1) createMultiFolds(y, arguments$k, arguments$repeats)
            else createFolds(y, arguments$k, returnTrain = TRUE)
        answer$pred <- do.call(rbind, lapply(names(index), function(name) {
            held <- seq_along(y)[-index[[name]]]
            pred <- unname(predict(fit_on(index[[name]]), data[held, ]))
            data.frame(pred, obs = y[held], rowIndex = held, Resample = name)
        }))
        scores <- sapply(split(answer$pred, answer$pred$Resample), defaultSummary)
        answer$results <- as.data.frame(t(rowMeans(scores, na.rm = TRUE)))
        answer$index <- index
    })
    answer$after <- runif(1)
    if (!is.null(answer$errors$train)) return(answer)
    predict_new("raw", function(rows) plain(predict(fit_on(seq_along(y)), rows)))
"""
_CALL = """function(method, seed, formula, x, y, new, control, arguments, predicting) {
    answer <- list(warnings = character())
    plain <- function(values) if (is.factor(values)) as.character(values) else as.vector(values)
    attempt <- function(stage, work) {
        capture.output(value <- tryCatch(
            withCallingHandlers(work, warning = function(w) {
                answer$warnings <<- union(answer$warnings, conditionMessage(w))
                invokeRestart("muffleWarning")
            }),
            error = function(e) { answer$errors[[stage]] <<- conditionMessage(e); NULL }))
        value
    }
    # One row with a gap can cost R every prediction, so it also predicts the others alone.
    predict_new <- function(stage, predict_rows) {
        before <- .Random.seed
        alone <- paste(stage, "of complete rows")
        answer[[alone]] <<- attempt(alone, predict_rows(new[complete.cases(new), ]))
        assign(".Random.seed", before, globalenv())
        sample.int(1, 0) # loads it, which randomForest's predict does not do before it draws
        answer[[stage]] <<- attempt(stage, predict_rows(new))
    }
    answer$errors <- list(none = "")
    %s
    set.seed(seed)
    %s
    answer$last <- runif(1)
    answer
}"""


def ask_r(r, case):
    """Return R's answer, with `errors` by stage: "train", "raw" or "prob"."""
    setup = _QUICK_CARET + (_AS_FACTORS if case.needs.factors_in_r and not case.formula else "")
    code = _CALL % (setup, _KFOLD if case.method == "kfoldLM" else _TRAIN)
    tables = case.tables
    x, y, new = (part.reset_index(drop=True) for part in (tables.x, tables.y, tables.new))
    # caret takes the columns of `new` by position for many methods, so only ours are out of order.
    new = new[x.columns]
    settings = map(_for_r, (case.control, case.arguments, case.predict_arguments))
    answer = r(code, case.method, case.seed, case.formula, x, y, new, *settings)
    errors = {stage: why[0] for stage, why in answer["errors"].items() if stage != "none"}
    return answer | {"errors": errors}


def _for_r(arguments):
    return {
        name.replace("_", "."): np.array(value) if isinstance(value, list) else value
        for name, value in arguments.items()
    }
