# Running caret's train on what Python hands over.

# The packages that a method needs and its version of each, or NULL if caret has no such method.
method_packages <- function(method) {
  if (method %in% method_names()) vapply(as.character(method_info(method)$library), version_of, "")
}

method_names <- function() cached("names", names(getModelInfo()))

method_info <- function(method) cached(method, getModelInfo(method, regex = FALSE)[[1]])

# getModelInfo reads all its models from disk on every call.
cached <- local({
  found <- list()
  function(key, value) {
    if (is.null(found[[key]])) found[[key]] <<- value
    found[[key]]
  }
})

# Python writes bag_fraction for bag.fraction, but some packages use underscores themselves.
# Return R's spelling of each name, or NA if no function of the method's packages takes it.
option_names <- function(method, names) {
  packages <- c("stats", "caret", method_info(method)$library)
  known <- unlist(lapply(packages, function(package) {
    cached(paste(package, "arguments"), {
      functions <- Filter(is.function, as.list(asNamespace(package)))
      # An S4 method, such as ksvm's, keeps its own arguments in a function inside it.
      tables <- mget(ls(asNamespace(package), all.names = TRUE, pattern = "^\\.__T__"), asNamespace(package))
      functions <- c(functions, lapply(unlist(lapply(tables, as.list)), methods::unRematchDefinition))
      unique(unlist(lapply(functions, function(f) names(formals(f))), use.names = FALSE))
    })
  }))
  dotted <- chartr("_", ".", names)
  # Where both spellings occur, as in ranger, the underscores are those of its compiled code.
  ifelse(dotted %in% known, dotted, ifelse(names %in% known, names, NA_character_))
}

training_problem <- function(formula, data, y, subset, na_action, orders_text) {
  omit <- na_function(na_action)
  if (is.null(formula)) {
    is_text <- vapply(data, is.character, NA)
    data[is_text] <- lapply(data[is_text], factor, ordered = orders_text)
    rows <- kept_rows(omit(as_table(c(data, list(y = y)), nrow(data))), nrow(data))
    response <- y[rows]
    used <- names(data)
  } else {
    formula <- checked_formula(formula)
    if (!is.null(subset)) subset <- per_row_argument(subset)
    frame <- do.call(model.frame, list(
      formula, quote(data), subset = subset, na.action = omit, row = seq_len(nrow(data))
    ))
    rows <- frame[["(row)"]]
    response <- unname(model.response(frame))
    if (is.null(response)) refuse("The formula must have a response on its left, as in \"y ~ x\".")
    used <- all.vars(terms(frame))
  }
  if (is.character(response)) response <- factor(response)
  problem <- list(
    formula = formula, data = data, response = response, rows = rows, used = used,
    subset = subset, na_action = na_action
  )
  list(problem = kept(problem), rows = rows, response = response, column = response_column(formula))
}

na_function <- function(name) {
  switch(name, na.fail = na.fail, na.omit = , na.exclude = na.omit, na.pass = na.pass)
}

run_train <- function(problem, method, arguments, options, control, grid, weights) {
  problem <- problem$value
  reject_pasted_names(method, problem$data[problem$used])
  reject_text_for_leaps(method, problem)
  settings <- control_of(control, method, length(problem$rows))
  if (is.null(problem$formula)) {
    x <- problem$data[problem$rows, , drop = FALSE]
    y <- problem$response
    inputs <- list(x = quote(x), y = quote(y), weights = weights[problem$rows])
  } else {
    data <- problem$data
    inputs <- list(problem$formula, data = quote(data), weights = weights)
    inputs$subset <- problem$subset
    inputs$na.action <- as.name(sub("exclude", "omit", problem$na_action))
  }
  inputs <- c(inputs, method = method, arguments, options_of(method, options))
  inputs$trControl <- quote(settings)
  inputs$tuneGrid <- grid_of(method, grid)
  failures <- character()
  fit <- withCallingHandlers(
    do.call("train", Filter(Negate(is.null), inputs)),
    warning = function(condition) {
      text <- conditionMessage(condition)
      if (grepl("^(model fit|predictions) failed for", text)) failures <<- c(failures, text)
    }
  )
  if (!is.null(problem$subset)) { # caret keeps the whole table
    fit$trainingData <- fit$trainingData[problem$rows, , drop = FALSE]
    fit$na.action <- NULL
  }
  # Python's functions cannot be called once this call is over.
  if (is.function(control$summaryFunction)) fit$control$summaryFunction <- defaultSummary
  if (is.function(control$selectionFunction)) fit$control$selectionFunction <- best
  fit$control$preProcOptions$knnSummary <- NULL
  described_train(fit, failures)
}

stream_for_resamples <- function() {
  previous <- own_stream()
  on.exit(move_stream(previous))
  set.seed(sample.int(.Machine$integer.max, 1))
  own_stream()
}

control_of <- function(control, method, n) {
  summary <- control$summaryFunction
  control$summaryFunction <- if (is.character(summary)) {
    get(summary)
  } else {
    function(data, lev = NULL, model = NULL) unlist(summary(data, lev, method))
  }
  control$index <- unpacked(control[["index"]], n)
  control$indexOut <- unpacked(control$indexOut, n)
  defaults <- eval(formals(trainControl)$preProcOptions)
  control$preProcOptions <- modifyList(defaults, control$preProcOptions)
  do.call(trainControl, Filter(Negate(is.null), control))
}

grid_of <- function(method, grid) {
  if (is.null(grid)) return(NULL)
  if (!is.data.frame(grid)) grid <- every_combination(grid)
  # ranger's ties go by the order of its split rules: as given, as expand.grid would have them.
  rules <- grid[["splitrule"]]
  if (is.character(rules)) grid$splitrule <- factor(rules, unique(rules))
  parameters <- as.character(method_info(method)$parameters$parameter)
  found <- match(chartr(".", "_", gsub("^[.]+|_$", "", names(grid))), chartr(".", "_", parameters))
  setNames(grid, ifelse(is.na(found), names(grid), parameters[found]))
}

every_combination <- function(values, factors = FALSE) {
  expand.grid(values, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = factors)
}

# Options that R users build with a function call arrive as that call's arguments.
options_of <- function(method, options) {
  if (is.list(options[["family"]])) {
    options$family <- getExportedValue("stats", options$family$name)(link = options$family$link)
  }
  if (startsWith(method, "rpart") && is.list(options[["control"]])) {
    options$control <- do.call(rpart::rpart.control, options$control)
  }
  options
}

# A few methods paste column names and levels into a formula, which R then runs.
reject_pasted_names <- function(method, data) {
  calls <- all.names(body(method_info(method)$fit))
  pastes <- "smootherFormula" %in% calls || "reformulate" %in% calls ||
    (any(c("paste", "paste0") %in% calls) && any(c("as.formula", "formula", "parse") %in% calls))
  if (!pastes) return()
  labels <- lapply(data, function(column) if (is.character(column)) column else levels(column))
  risky <- grep("[(`%<]", c(names(data), unlist(labels)), value = TRUE)
  if (length(risky)) {
    refuse(
      "caret's ", method, " pastes column names and levels into R code, so they cannot hold ",
      "( ` % or <. Rename ", quoted(risky[1]), "."
    )
  }
}

# leaps hands a matrix of text to Fortran as if it held numbers, which can crash the process.
reject_text_for_leaps <- function(method, problem) {
  if (!is.null(problem$formula) || !"leaps" %in% method_info(method)$library) return()
  is_number <- vapply(problem$data, function(column) is.numeric(column) || is.logical(column), NA)
  if (!all(is_number)) {
    refuse(
      "caret's ", method, " needs numbers in `x`, and can crash R on ",
      quoted(names(problem$data)[!is_number][1]), ". Use a formula, or dummyVars."
    )
  }
}
