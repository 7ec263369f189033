# How caTools, dplyr, rsample and boot split rows. Only the columns that decide a split cross, with
# the rows' numbers, so that the caller's columns keep their Python types.

split_by_catools <- function(...) caTools::sample.split(...)

# `keys` is a list of the grouping columns, and `weights` a vector. Either may be NULL.
rows_by_dplyr <- function(verb, n_rows, keys, sorted, weights, arguments) {
  table <- data.frame(row = seq_len(n_rows))
  labels <- sprintf("key%d", seq_along(keys))
  table[labels] <- keys
  table$weights <- weights
  if (!is.null(weights)) {
    arguments[[if (verb == "slice_sample") "weight_by" else "weight"]] <- quote(weights)
  }
  if (sorted) table <- dplyr::grouped_df(table, labels) else arguments$by <- labels
  do.call(getExportedValue("dplyr", verb), c(list(table), arguments))$row
}

splits_by_rsample <- function(splitter, n_rows, strata, arguments) {
  table <- data.frame(row = seq_len(n_rows))
  table$key <- strata
  if (!is.null(strata)) arguments$strata <- "key"
  found <- do.call(getExportedValue("rsample", splitter), c(list(table), arguments))
  sides <- if (inherits(found, "rsplit")) {
    list(list(Resample1 = rsample::training(found)$row), list(rsample::testing(found)$row))
  } else {
    rsample::rsample2caret(found)
  }
  list(train = packed(sides[[1]], n_rows), test = packed(sides[[2]], n_rows))
}

# cv.glm does not return its folds, so it is run again with a model and a cost that report them.
cross_validated_glm <- function(data, fit, arguments) {
  data <- with_usable_response(data, formula(fit$value))
  start <- own_stream()
  probe <- glm(row ~ 1, data = numbered <- data.frame(row = seq_len(nrow(data))))
  sets <- list()
  reporting <- function(y, yhat) {
    if (length(y) < nrow(data)) sets[[length(sets) + 1]] <<- as.integer(y)
    0
  }
  suppressWarnings(do.call(boot::cv.glm, c(list(numbered, probe, reporting), K = arguments$K)))
  move_stream(start)
  found <- do.call(boot::cv.glm, c(list(data, fit$value), arguments))
  folds <- packed(setNames(sets, fold_names(length(sets))), nrow(data))
  list(K = found$K, delta = found$delta, folds = folds)
}
