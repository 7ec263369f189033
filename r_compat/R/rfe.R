# caret's rfe, and its result as pycaretfolds lays out its own.

run_rfe <- function(problem, arguments, control, functions, method, options, inner, grid) {
  problem <- problem$value
  n <- length(problem$rows)
  control$functions <- Map(rfe_function, names(functions), functions)
  control$index <- unpacked(control[["index"]], n)
  control$indexOut <- unpacked(control$indexOut, n)
  settings <- do.call(rfeControl, control)
  if (!is.null(method)) {
    reject_pasted_names(method, problem$data[problem$used])
    reject_text_for_leaps(method, problem)
    attach_packages(method_info(method))
    options <- c(options_of(method, options), method = method)
    if (!is.null(inner)) options$trControl <- control_of(inner, method, n)
    options$tuneGrid <- grid_of(method, grid)
  }
  data <- problem$data
  if (is.null(problem$formula)) {
    x <- data[problem$rows, , drop = FALSE]
    y <- problem$response
    inputs <- list(quote(x), quote(y))
  } else {
    # rfe, unlike train, does not take text for classes.
    outcome <- response_column(problem$formula)
    if (!is.null(outcome)) data[[outcome]] <- text_as_factor(data[[outcome]])
    inputs <- list(problem$formula, data = quote(data), subset = problem$subset)
    inputs$na.action <- as.name(sub("exclude", "omit", problem$na_action))
  }
  inputs <- c(inputs, arguments, options, rfeControl = quote(settings))
  fit <- do.call("rfe", Filter(Negate(is.null), inputs))
  fit$ptype <- data[0, , drop = FALSE]
  described_rfe(fit, n)
}

# Each is Python's function, or else the name of caret's function or of the list that holds it.
rfe_function <- function(role, given) {
  if (is.character(given)) return(if (is.list(get(given))) get(given)[[role]] else get(given))
  if (role != "summary") return(given)
  function(data, lev = NULL, model = NULL) unlist(given(data, lev, list(NULL)))
}

described_rfe <- function(fit, n) {
  control <- fit$control
  plain <- function(table) {
    if (is.null(table)) return(NULL)
    `rownames<-`(as.data.frame(table)[!startsWith(names(table), ".cell")], NULL)
  }
  resampled <- function(table) if (!is.null(table)) plain(table[table$Resample != "AllData", ])
  list(
    object = kept(fit), fit = kept(fit$fit), printout = printed(fit),
    results = plain(fit$results), variables = plain(fit$variables),
    resample = resampled(fit$resample), pred = resampled(fit$pred),
    optVariables = fit$optVariables, optsize = fit$optsize,
    metric = fit$metric, maximize = fit$maximize, levels = as.character(fit$obsLevels),
    perfNames = intersect(fit$perfNames, names(fit$results)),
    index = packed(control$index, n), indexOut = packed(control$indexOut, n),
    seeds = if (is.list(control$seeds)) unname(control$seeds)
  )
}

rfe_predicted <- function(fit, newdata) {
  fit <- fit$value
  rows <- seq_len(nrow(newdata))
  if (is.null(fit$terms)) {
    newdata <- as_trained(list(trainingData = fit$ptype[fit$optVariables]), newdata)
  } else {
    rows <- kept_rows(model.frame(delete.response(fit$terms), newdata), nrow(newdata))
  }
  values <- predict(fit, newdata)
  list(values = if (is.data.frame(values)) values else unname(values), rows = rows)
}

rfe_importance <- function(fit, drop) {
  table <- varImp(fit$value, drop = drop)
  list(names = rownames(table), values = table$Overall)
}

printed_value <- function(object) printed(object$value)
