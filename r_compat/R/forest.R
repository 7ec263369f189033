# randomForest, called directly.

forest_arguments <- function(arguments) {
  for (name in intersect(names(arguments), c("classwt", "cutoff", "sampsize", "strata"))) {
    arguments[[name]] <- unlist(arguments[[name]])
  }
  arguments[setdiff(names(arguments), c("do.trace", "keep.forest"))]
}

forest_parts <- function(fit) {
  by_row <- function(values) if (!is.null(values)) per_row(values)
  errors <- fit$importanceSD
  if (is.vector(errors)) errors <- cbind(`%IncMSE` = errors)
  Filter(Negate(is.null), list(
    ntree = fit$ntree, mtry = fit$mtry,
    predicted = per_row(c(fit$predicted)),
    oob.times = per_row(setNames(fit$oob.times, names(fit$predicted))),
    mse = fit$mse, rsq = fit$rsq, err.rate = fit$err.rate, confusion = fit$confusion,
    votes = by_row(unclass(fit$votes)),
    importance = fit$importance, importanceSD = errors,
    inbag = unname(fit$inbag), proximity = unname(fit$proximity)
  ))
}

forest_prediction <- function(fit, newdata, ...) {
  options <- forest_arguments(list(...))
  found <- do.call(predict, c(list(fit), if (!missing(newdata)) list(newdata), options))
  if (is.matrix(found)) unclass(found) else c(found)
}

# caret's table loses its shape and its name if there is one predictor, so that one is given twice.
forest_varimp <- function(fit, ...) {
  if (nrow(fit$importance) > 1) return(varImp(fit, ...))
  twice <- function(values) if (!is.null(values)) rbind(values, again = c(values))
  fit[c("importance", "importanceSD")] <- lapply(fit[c("importance", "importanceSD")], twice)
  varImp(fit, ...)[1, , drop = FALSE]
}

# Each package for forests has its own generic of this name.
own_importance <- function(fit, ...) {
  getExportedValue(sub("[.]formula$", "", class(fit)[1]), "importance")(fit, ...)
}

roughly_fixed <- function(table) {
  table[] <- lapply(table, function(column) if (is.numeric(column)) column else as.factor(column))
  randomForest::na.roughfix(table)
}
