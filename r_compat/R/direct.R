# Models that are called directly. `spec` describes one: see RFunction in twins/direct.py.

direct_fit <- function(spec, arguments) {
  scope <- new.env(parent = asNamespace(spec$package))
  if (!is.null(arguments$formula)) arguments$formula <- model_formula(arguments$formula)
  arguments <- with_usable_data(spec, arguments)
  formula <- arguments[["formula"]]
  table <- if (is.null(formula)) arguments[["x"]] else arguments[["data"]]
  if (spec$x_as_matrix && is.null(formula)) arguments$x <- data.matrix(arguments$x, TRUE)
  for (name in intersect(names(arguments), c("subset", "weights"))) {
    given <- per_row_argument(arguments[[name]])
    arguments[[name]] <- if (is.null(formula)) eval(given, table, formula_scope()) else given
  }
  if (!is.null(arguments$na.action)) arguments$na.action <- as.name(arguments$na.action)
  if (!is.null(spec$prepare)) arguments <- applied(spec$prepare, list(arguments))
  scope[[spec$name]] <- getExportedValue(spec$package, spec$name)
  for (rule in c("na.omit", "na.fail", "na.exclude", "na.pass")) scope[[rule]] <- get(rule)
  delayedAssign("na.roughfix", randomForest::na.roughfix, assign.env = scope)
  call <- as.call(c(as.name(spec$name), under_short_names(arguments, scope)))
  predictors <- if (is.null(formula)) table else table[used_columns(formula, table)]
  found <- described_fit(spec, eval(call, scope))
  found$response <- response_column(formula)
  c(found, list(columns = kept(predictors[0, , drop = FALSE]), predictors = names(predictors)))
}

used_columns <- function(formula, table) {
  labels <- attr(terms(formula, data = table), "term.labels")
  intersect(names(table), unlist(lapply(labels, function(label) all.vars(str2lang(label)))))
}

# Many of these functions stop at text, or take its codes for numbers.
with_usable_data <- function(spec, arguments) {
  if (is.character(arguments[["y"]])) arguments[["y"]] <- factor(arguments[["y"]])
  left_as_text <- if (spec$takes_text_response) response_column(arguments$formula)
  if (!is.null(arguments$formula) && is.null(left_as_text)) {
    arguments$data <- with_usable_response(arguments$data, arguments$formula)
  }
  for (name in if (spec$text_as_factors) intersect(names(arguments), c("x", "data"))) {
    is_text <- vapply(arguments[[name]], is.character, NA)
    is_text[names(is_text) %in% left_as_text] <- FALSE
    arguments[[name]][is_text] <- lapply(arguments[[name]][is_text], factor)
  }
  arguments
}

# A fit prints its call, so data goes into it by name. The formula, or x and y, go by position.
under_short_names <- function(arguments, scope) {
  for (name in names(arguments)) {
    value <- arguments[[name]]
    if (is.language(value) || (is.atomic(value) && length(value) == 1)) next
    # model.frame looks for these among the columns, and then in the formula's own scope.
    is_per_row <- name %in% c("subset", "weights") && !is.null(arguments$formula)
    short <- paste0(if (is_per_row) ".", name)
    scope[[short]] <- value
    if (is_per_row) assign(short, value, environment(arguments$formula))
    arguments[[name]] <- as.name(short)
  }
  is_first <- names(arguments) %in% c("formula", "x", "y")
  c(unname(arguments[is_first]), arguments[!is_first])
}

described_fit <- function(spec, fit) {
  list(fit = kept(fit), parts = applied(spec$parts, list(fit)), printout = printed(fit))
}

# Marks a part that has a value for each training row.
per_row <- function(values) list(per_row = values)

direct_generic <- function(spec, fit, what, arguments) {
  # caret's measures look for the package's functions on the search path.
  if (what == "varImp") library(spec$package, character.only = TRUE)
  loadNamespace(spec$package)
  applied(what, c(list(fit$value), arguments))
}

changed_fit <- function(spec, ...) described_fit(spec, direct_generic(spec, ...))

direct_prediction <- function(spec, fit, what, columns, newdata, arguments) {
  if (!is.null(arguments$na.action)) arguments$na.action <- na_function(arguments$na.action)
  if (!is.null(newdata)) {
    newdata <- like_columns(columns$value, newdata, spec$by_formula)
    if (spec$x_as_matrix && !spec$by_formula) newdata <- data.matrix(newdata, TRUE)
    arguments <- c(list(newdata), arguments)
  }
  direct_generic(spec, fit, what, arguments)
}

# Several of these functions match columns by position and levels by code.
like_columns <- function(columns, newdata, keeps_others) {
  absent <- setdiff(names(columns), names(newdata))
  if (length(absent)) refuse("`newdata` lacks the predictor ", quoted(absent[1]), ".")
  newdata[names(columns)] <- as_trained(list(trainingData = columns), newdata)
  if (keeps_others) newdata else newdata[names(columns)]
}
