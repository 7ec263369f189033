# gbm called directly.

gbm_parts <- function(fit) {
  fitted <- fit$cv.fitted
  if (is.matrix(fitted)) colnames(fitted) <- fit$classes
  list(
    initF = fit$initF, train.error = fit$train.error,
    valid.error = if (fit$train.fraction < 1) fit$valid.error, cv.error = fit$cv.error,
    cv.fitted = if (!is.null(fitted)) per_row(fitted)
  )
}

# A multinomial model answers with an array, even for one number of trees.
gbm_prediction <- function(fit, ...) {
  found <- predict(fit, ...)
  if (length(dim(found)) != 3) return(found)
  matrix(found[, , 1], nrow(found), dimnames = list(NULL, fit$classes))
}

gbm_summary <- function(fit, plotit = TRUE, ...) {
  setNames(summary(fit, plotit = FALSE, ...), c("var", "rel_inf"))
}

gbm_best <- function(fit, ...) as.integer(gbm::gbm.perf(fit, plot.it = FALSE, ...))

gbm_influence <- function(fit, ...) gbm::relative.influence(fit, ...)
