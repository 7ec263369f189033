# Judging and transforming predictors before any model.

linear_combos <- function(x) {
  found <- findLinearCombos(as.matrix(x))
  list(combos = found$linearCombos, remove = as.integer(found$remove))
}

filter_scores <- function(x, y, nonpara) {
  x[] <- lapply(x, text_as_factor)
  as_cells(as.matrix(filterVarImp(x, text_as_factor(y), nonpara)))
}

text_as_factor <- function(values) if (is.character(values)) factor(values) else values

box_cox <- function(y, ...) {
  fit <- BoxCoxTrans(y, ...)
  numbers <- vapply(fit[c("lambda", "fudge", "n", "ratio", "skewness")], as.numeric, 0)
  list(object = kept(fit), numbers = numbers, summary = c(fit$summary), printout = printed(fit))
}

box_cox_predicted <- function(fit, newdata) as.numeric(predict(fit$value, newdata))
