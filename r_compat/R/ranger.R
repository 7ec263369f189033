# ranger, called directly. Arguments that mean something else to it than to us arrive as own.NAME.

ranger_arguments <- function(arguments) {
  if (is.null(arguments$formula)) {
    arguments$data <- cbind(arguments[["x"]], .outcome = arguments[["y"]])
    arguments$dependent.variable.name <- ".outcome"
  } else if (identical(arguments$formula[[3]], quote(.)) && is.name(arguments$formula[[2]])) {
    # Its formulas refuse a name with a space, and this is the same model.
    arguments$dependent.variable.name <- as.character(arguments$formula[[2]])
    arguments$formula <- NULL
  }
  names(arguments) <- sub("^own[.]", "", sub("^weights$", "case.weights", names(arguments)))
  for (name in intersect(names(arguments), c("sample.fraction", "class.weights"))) {
    arguments[[name]] <- unlist(arguments[[name]])
  }
  if (is.language(arguments$case.weights)) {
    arguments$case.weights <- eval(arguments$case.weights, arguments$data, formula_scope())
  }
  arguments[setdiff(names(arguments), c("x", "y", "write.forest"))]
}

# Classes that are numbers have unnamed columns, in order of appearance.
ranger_answers <- function(fit, answers) {
  if (fit$treetype != "Probability estimation" || !is.null(fit$forest$levels)) return(answers)
  values <- fit$forest$class.values
  `colnames<-`(answers[, order(values), drop = FALSE], sort(values))
}

ranger_parts <- function(fit) {
  Filter(Negate(is.null), list(
    predictions = if (length(fit$predictions)) per_row(ranger_answers(fit, fit$predictions)),
    prediction.error = fit$prediction.error,
    r.squared = fit$r.squared,
    confusion.matrix = if (!is.null(fit$confusion.matrix)) ranger_confusion(fit),
    variable.importance = fit$variable.importance,
    inbag.counts = if (!is.null(fit$inbag.counts)) per_row(do.call(cbind, fit$inbag.counts)),
    nodes = lengths(fit$forest$split.values)
  ))
}

# For numbers and booleans, R's table has columns only for the classes that were predicted.
ranger_confusion <- function(fit) {
  counts <- unclass(fit$confusion.matrix)
  labels <- fit$forest$levels
  classes <- as.character(if (is.null(labels)) sort(fit$forest$class.values) else labels)
  predicted <- colnames(counts)
  predicted[is.na(predicted) | !predicted %in% classes] <- "<NA>"
  full <- matrix(0, length(classes), length(union(classes, predicted)))
  dimnames(full) <- list(classes, union(classes, predicted))
  full[, predicted] <- counts
  full
}

ranger_prediction <- function(fit, newdata, ...) {
  options <- list(...)
  names(options) <- sub("^own[.]", "", names(options))
  answers <- do.call(predict, c(list(fit, newdata), options))$predictions
  by_tree <- identical(options$type, "terminalNodes") || isTRUE(options$predict.all)
  list(predictions = if (by_tree) answers else ranger_answers(fit, answers))
}
