# sensitivity and its kin, on two vectors or on a table of counts.

rate_of_classes <- function(rate, pred, obs, chosen, options) {
  rate_of(rate, unname(as_classes(pred, obs)), chosen, options)
}

rate_of_counts <- function(rate, counts, classes, chosen, options) {
  dimnames(counts) <- if (length(classes)) list(classes, classes)
  rate_of(rate, list(as.table(counts)), chosen, options)
}

rate_of <- function(rate, inputs, chosen, options) {
  as.numeric(do.call(rate, c(inputs, if (!is.null(chosen)) list(spelt(chosen)), options)))
}
