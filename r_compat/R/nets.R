# nnet, multinom and naiveBayes, called directly.

nnet_arguments <- function(arguments) {
  if (!is.null(arguments$targets)) arguments$y <- data.matrix(arguments$targets)
  arguments$targets <- NULL
  # The formula method sets one of these itself, and stops if it is given too.
  for (name in c("entropy", "softmax")) if (!arguments[[name]]) arguments[[name]] <- NULL
  if (is.null(arguments$formula)) {
    if (!is.null(arguments$subset)) refuse("R's nnet takes `subset` only with a formula.")
    # nnet forgets the columns' names, but keeps its call and ignores arguments that it lacks.
    arguments$inputs <- as.call(c(as.name("c"), as.list(colnames(arguments$x))))
  }
  arguments
}

by_output <- function(values) {
  if (is.matrix(values) && ncol(values) == 1) setNames(c(values), rownames(values)) else values
}

nnet_fitted <- function(fit) per_row(by_output(fitted(fit)))

nnet_residuals <- function(fit) per_row(by_output(residuals(fit)))

nnet_parts <- function(fit) {
  list(
    value = fit$value, convergence = fit$convergence, coefficients = coef(fit),
    fitted_values = nnet_fitted(fit), residuals = nnet_residuals(fit)
  )
}

nnet_prediction <- function(fit, ...) by_output(predict(fit, ...))

nnet_importance <- function(fit, ...) {
  importance <- as.data.frame(caret::varImp(fit))
  if (!is.null(fit$call$inputs)) rownames(importance) <- eval(fit$call$inputs, baseenv())
  importance
}

nnet_summary <- function(fit) list(parts = list(wts = fit$wts), printout = printed(summary(fit)))

multinom_parts <- function(fit) c(nnet_parts(fit), list(edf = fit$edf, AIC = fit$AIC))

# R drops the dimensions of a single row's probabilities.
multinom_prediction <- function(fit, ...) {
  found <- predict(fit, ...)
  if (is.numeric(found) && is.null(dim(found)) && length(fit$lev) > 2) t(found) else found
}

multinom_summary <- function(fit, ...) {
  found <- summary(fit, ...)
  list(parts = unclass(found)[c("coefficients", "standard.errors")], printout = printed(found))
}

# R's has a layer for each class.
multinom_intervals <- function(fit, ...) {
  found <- confint(fit, ...)
  if (is.matrix(found)) return(found)
  labels <- dimnames(found)
  rows <- paste0(rep(labels[[3]], each = nrow(found)), ":", labels[[1]])
  matrix(aperm(found, c(1, 3, 2)), ncol = 2, dimnames = list(rows, labels[[2]]))
}

naive_bayes_parts <- function(fit) {
  tables <- lapply(fit$tables, function(table) {
    if (is.null(colnames(table))) colnames(table) <- c("mean", "sd")
    setNames(as.data.frame.matrix(table), colnames(table)) # which keeps an empty label
  })
  c(list(apriori = c(fit$apriori)), setNames(tables, paste0("table_", seq_along(tables))))
}
