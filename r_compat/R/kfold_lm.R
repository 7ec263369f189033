# The loop that R users write: lm on data[-fold, ], then predict and postResample on the fold.

linear_problem <- function(data, formula) {
  formula <- if (is.null(formula)) {
    as_formula(call("~", as.name(names(data)[1]), quote(.)))
  } else {
    checked_formula(formula)
  }
  frame <- model.frame(formula, data, na.action = na.pass)
  response <- model.response(frame)
  if (!is.numeric(response) && !is.logical(response)) {
    refuse("`formula` must have a numeric response on its left, as in \"y ~ x\".")
  }
  complete <- complete.cases(frame)
  predictors <- frame[complete, -1, drop = FALSE]
  labelled <- vapply(predictors, function(column) is.factor(column) || is.character(column), NA)
  levels <- lapply(predictors[labelled], function(column) levels(factor(column)))
  problem <- list(
    formula = formula, data = data, obs = as.numeric(response), complete = complete,
    labels = frame[names(levels)], levels = levels
  )
  list(
    problem = kept(problem), formula = deparse1(formula), response = as.vector(response),
    n_incomplete = sum(!complete)
  )
}

kfold_lm <- function(problem, train, test, weights) {
  problem <- problem$value
  n <- nrow(problem$data)
  training <- set_reader(train, n)
  held_out <- unpacked(test, n)
  fits <- lapply(seq_along(held_out), function(i) {
    fit_and_predict(problem, training(i), held_out[[i]], weights)
  })
  pred <- lapply(fits, `[[`, "pred")
  scores <- function(folds) {
    held_out_scores(unlist(pred[folds]), problem$obs[unlist(held_out[folds])])
  }
  by_fold <- data.frame(
    TrainRsquared = vapply(fits, function(fit) fit$summary[["rsquared"]], 0),
    do.call(rbind, lapply(seq_along(fits), scores))
  )
  spread <- setNames(lapply(by_fold, sd, na.rm = TRUE), paste0(names(by_fold), "SD"))
  pooled <- do.call(rbind, lapply(repeats_of(held_out, n), scores))
  models <- c(fits, list(fit_and_predict(problem, seq_len(n), integer(), weights)))
  tables <- lapply(models, `[[`, "table")
  list(
    resample = by_fold,
    results = data.frame(lapply(by_fold, mean, na.rm = TRUE), spread),
    pooled = data.frame(as.list(colMeans(pooled, na.rm = TRUE))),
    pred = as.numeric(unlist(pred)), obs = problem$obs,
    summaries = data.frame(do.call(rbind, lapply(models, `[[`, "summary"))),
    terms = as.character(unlist(lapply(tables, rownames))),
    term_counts = vapply(tables, nrow, 0L),
    coefficients = unname(do.call(rbind, tables))
  )
}

fit_and_predict <- function(problem, train, test, weights) {
  used <- train[problem$complete[train]]
  # A level found only on incomplete rows would stop predict.lm.
  scored <- Reduce(`&`, lapply(names(problem$levels), function(name) {
    as.character(problem$labels[[name]][test]) %in% c(problem$levels[[name]], NA)
  }), rep(TRUE, length(test)))
  has_every_level <- vapply(names(problem$levels), function(name) {
    all(problem$levels[[name]] %in% problem$labels[[name]][used])
  }, NA)
  fitter <- if (all(has_every_level)) plain_lm else lm_on_every_level
  fit <- fitter(problem, train, test[scored], weights[train])
  found <- summary(fit$model)
  list(
    pred = replace(rep(NA_real_, length(test)), scored, fit$pred),
    table = `rownames<-`(found$coefficients, fit$terms[!found$aliased]),
    summary = c(
      rsquared = found$r.squared, rsquared_adj = found$adj.r.squared,
      nobs = nobs(fit$model), df_resid = df.residual(fit$model)
    )
  )
}

# The weights go into the call as values, since lm would look their name up in the formula's scope.
plain_lm <- function(problem, train, test, weights) {
  rows <- problem$data[train, , drop = FALSE]
  model <- do.call(lm, list(problem$formula, quote(rows), weights = weights, na.action = na.omit))
  pred <- if (length(test)) predict(model, problem$data[test, , drop = FALSE])
  list(model = model, terms = names(coef(model)), pred = as.numeric(pred))
}

# predict.lm stops at a level that training lacked. caret's formula interface does not: it gives
# every level a column, and lm drops those that it cannot estimate.
lm_on_every_level <- function(problem, train, test, weights) {
  frame_of <- function(formula, rows) {
    data <- problem$data[rows, , drop = FALSE]
    model.frame(formula, data, na.action = na.pass, xlev = problem$levels)
  }
  usable <- problem$complete[train]
  frame <- frame_of(problem$formula, train[usable])
  design <- model.matrix(terms(frame), frame)
  x <- design[, attr(design, "assign") > 0, drop = FALSE]
  y <- model.response(frame)
  weights <- weights[usable]
  model <- lm(
    if (attr(terms(frame), "intercept")) y ~ x else y ~ 0 + x,
    weights = weights, offset = model.offset(frame)
  )
  pred <- numeric()
  if (length(test)) {
    new <- frame_of(terms(frame), test)
    known <- !is.na(coef(model))
    pred <- model.matrix(terms(frame), new)[, known, drop = FALSE] %*% coef(model)[known]
    if (!is.null(model.offset(new))) pred <- pred + model.offset(new)
  }
  list(model = model, terms = colnames(design), pred = as.numeric(pred))
}

held_out_scores <- function(pred, obs) {
  known <- !is.na(pred)
  scores <- postResample(pred, obs)
  traditional <- if (sum(known) > 1) R2(pred[known], obs[known], formula = "traditional") else NA
  c(scores[c("RMSE", "Rsquared")], RsquaredTraditional = traditional, scores["MAE"])
}

# Group the folds into repeats that each hold out every row once, or else into one group.
repeats_of <- function(held_out, n) {
  everything <- list(seq_along(held_out))
  groups <- split(everything[[1]], (cumsum(as.numeric(lengths(held_out))) - 1) %/% n)
  is_partition <- function(folds) all(tabulate(unlist(held_out[folds]), n) == 1)
  if (all(vapply(groups, is_partition, NA))) groups else everything
}
