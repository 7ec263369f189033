# A train object, laid out as pycaretfolds lays out its own, and what can be asked of it later.

read_trained <- function(path) {
  fit <- tryCatch(suppressWarnings(readRDS(path)), error = function(condition) {
    refuse("R cannot read it (", conditionMessage(condition), "). Save it with saveRDS(fit, path).")
  })
  if (!inherits(fit, "train")) {
    refuse("It must hold a result of caret's train, but it holds a ", class(fit)[1], ".")
  }
  described_train(fit, character())
}

described_train <- function(fit, failures) {
  control <- fit$control
  names <- names(control$index)
  n <- if (is.null(fit$trainingData)) {
    max(1, unlist(control$index), unlist(control$indexOut))
  } else {
    nrow(fit$trainingData) - length(fit$na.action)
  }
  held_out <- control$indexOut
  if (is.null(held_out)) held_out <- lapply(control$index, other_rows, n)
  best <- candidate_numbers(fit, fit$bestTune)
  tables <- list(
    results = fit$results, bestTune = fit$bestTune,
    resample = in_order(fit, fit$resample),
    pred = in_order(fit, with_resample(saved_predictions(fit), names, held_out))
  )
  c(
    lapply(tables, with_python_names, fit),
    heading_of(fit),
    list(
      fit = kept(fit), method = fit$method, metric = fit$metric, maximize = fit$maximize,
      perfNames = as.character(fit$perfNames), best = best, n_rows = n,
      levels = if (fit$modelType == "Classification") as.character(fit$levels) else character(),
      index = packed(control$index, n), indexOut = packed(held_out, n),
      seeds = if (is.list(control$seeds)) unname(control$seeds),
      settings = settings_of(control), confusion = confusion_cells(fit, best),
      failures = data.frame(
        Resample = sub("(?s)^.*? for (.*?): .*", "\\1", failures, perl = TRUE),
        error = trimws(sub("^.*? for .*?: ", "", failures, perl = TRUE))
      ),
      coefficients = unless_it_fails(coefficients_of(fit)),
      raw = unless_it_fails(predicted_from_seed_1(fit, "raw")),
      prob = if (control$classProbs) unless_it_fails(predicted_from_seed_1(fit, "prob"))
    )
  )
}

# An old object may lack its data or its package, and its tables are still worth having.
unless_it_fails <- function(value) {
  tryCatch(suppressWarnings(value), error = function(condition) NULL)
}

parameters_of <- function(fit) setdiff(names(fit$bestTune), "parameter")

# The row of `results` that each row of a table belongs to.
candidate_numbers <- function(fit, table) {
  parameters <- parameters_of(fit)
  if (!nrow(fit$results) || !length(parameters) || !all(parameters %in% names(table))) {
    return(rep(1L, nrow(table)))
  }
  key <- function(rows) do.call(paste, c(unname(rows[parameters]), sep = "\r"))
  match(key(table), key(fit$results))
}

# Candidate by candidate, with the resamples in their own order and without boot632's extra one.
in_order <- function(fit, table) {
  if (is.null(table)) return(NULL)
  resample <- match(table$Resample, names(fit$control$index))
  sorted <- order(candidate_numbers(fit, table), resample)
  table[sorted[!table$Resample[sorted] %in% "AllData"], , drop = FALSE]
}

saved_predictions <- function(fit) {
  pred <- fit$pred
  if (is.null(pred[["obs"]])) return(NULL) # with no resampling, caret saves just the parameters
  # A failed resample's NA is text, and makes the whole column so.
  if (is.character(pred$pred) && is.numeric(pred$obs)) pred$pred <- as.numeric(pred$pred)
  pred
}

# Leave-one-out's predictions do not name their resample.
with_resample <- function(pred, names, held_out) {
  if (!is.null(pred) && is.null(pred[["Resample"]])) {
    pred$Resample <- rep(names, lengths(held_out))[match(pred$rowIndex, unlist(held_out))]
  }
  pred
}

with_python_names <- function(table, fit) {
  if (is.null(table)) return(NULL)
  table <- as.data.frame(table)[names(table) != "parameter"]
  is_parameter <- names(table) %in% parameters_of(fit)
  names(table)[is_parameter] <- chartr(".", "_", names(table)[is_parameter])
  `rownames<-`(table, NULL)
}

heading_of <- function(fit) {
  previous <- options(width = 10000)
  on.exit(options(previous))
  lines <- unless_it_fails(capture.output(print(fit)))
  after <- function(start, otherwise) {
    found <- lines[startsWith(as.character(lines), start)]
    if (length(found)) trimws(substring(found[1], nchar(start) + 1)) else otherwise
  }
  list(
    label = c(fit$modelInfo$label, fit$method)[1],
    n_predictors = length(predictor_names(fit)),
    preprocessing = after("Pre-processing: ", NULL),
    steps = as.character(names(Filter(length, fit$preProcess$method))),
    resampling = after("Resampling: ", fit$control$method)
  )
}

predictor_names <- function(fit) {
  if (!is.null(fit$terms)) return(all.vars(delete.response(fit$terms)))
  if (!is.null(fit$recipe)) return(with(fit$recipe$var_info, variable[role %in% "predictor"]))
  columns <- colnames(if (is.null(fit$trainingData)) fit$ptype else fit$trainingData)
  setdiff(columns, c(".outcome", ".weights"))
}

settings_of <- function(control) {
  saved <- control$savePredictions
  control$savePredictions <- if (is.logical(saved)) c("none", "all")[saved + 1] else saved
  control$sampling <- control$sampling$name
  Filter(function(value) is.atomic(value) && length(value) == 1 && !is.na(value), control)
}

# One row per resample, holding the best candidate's table of counts column by column.
confusion_cells <- function(fit, best) {
  cells <- in_order(fit, fit$resampledCM)
  if (is.null(cells)) return(NULL)
  numbers <- candidate_numbers(fit, cells)
  if (length(unique(numbers)) > 1) cells <- cells[numbers == best, ]
  unname(as.matrix(cells[grep("^cell[0-9]+$", names(cells))]))
}

coefficients_of <- function(fit) {
  load_packages(fit)
  model <- fit$finalModel
  found <- if (inherits(model, "glmnet")) coef(model, s = model$lambdaOpt)[, 1] else coef(model)
  if (is.numeric(found) && is.null(dim(found)) && !is.null(names(found))) found[!is.na(found)]
}

load_packages <- function(fit) lapply(fit$modelInfo$library, loadNamespace)

predicted_from_seed_1 <- function(fit, type) {
  previous <- own_stream()
  on.exit(move_stream(previous))
  move_stream(1)
  predicted(kept(fit), NULL, type, NULL)$values
}

predicted <- function(fit, newdata, type, na_action) {
  fit <- fit$value
  has_formula <- !is.null(fit$terms)
  if (is.null(na_action)) {
    na_action <- if (has_formula && !is.null(newdata)) "na.omit" else "na.pass"
  }
  if (is.null(newdata)) newdata <- training_rows(fit)
  absent <- setdiff(predictor_names(fit), c(names(newdata), "pi", "T", "F"))
  if (length(absent)) refuse("`newdata` lacks the predictor ", quoted(absent[1]), ".")
  if (has_formula) {
    frame <- model.frame(delete.response(fit$terms), newdata, na.action = na_function(na_action))
  } else {
    if (is.null(fit$recipe) && length(predictor_names(fit))) newdata <- as_trained(fit, newdata)
    frame <- na_function(na_action)(newdata)
  }
  rows <- kept_rows(frame, nrow(newdata))
  values <- predict(fit, newdata[rows, , drop = FALSE], type = type, na.action = na.pass)
  if (NROW(values) != length(rows)) {
    refuse(fit$method, " cannot predict rows with missing values. Use na_action=\"na.omit\".")
  }
  list(values = if (type == "prob") unname(as.matrix(values)) else unname(c(values)), rows = rows)
}

# pls has a layer for each number of components, of which the last is the chosen one.
trained_per_row <- function(fit, generic) {
  attach_packages(fit$value$modelInfo)
  values <- getExportedValue("stats", generic)(fit$value)
  if (length(dim(values)) == 3) values <- values[, , dim(values)[3]]
  if (NROW(values) != nrow(training_rows(fit$value))) {
    refuse("R's ", generic, " has other rows than the model was trained on.")
  }
  if (NCOL(values) > 1) unname(values) else unname(c(values))
}

training_rows <- function(fit) {
  if (is.null(fit$trainingData)) refuse("This model was saved without its data. Pass `newdata`.")
  data <- as.data.frame(fit$trainingData)
  data[setdiff(seq_len(nrow(data)), fit$na.action), , drop = FALSE]
}

# Several of caret's methods match columns by position and levels by code.
as_trained <- function(fit, newdata) {
  newdata <- newdata[predictor_names(fit)]
  for (name in names(newdata)) {
    trained <- fit$trainingData[[name]]
    if (!is.factor(trained)) next
    new <- setdiff(as.character(newdata[[name]]), c(levels(trained), NA))
    if (length(new)) refuse(name, " has the new level ", quoted(new[1]), ".")
    newdata[[name]] <- factor(newdata[[name]], levels(trained), ordered = is.ordered(trained))
  }
  newdata
}

printed_final_model <- function(fit) {
  load_packages(fit$value)
  printed(fit$value$finalModel)
}

trained_steps <- function(fit) {
  if (!is.null(fit$value$preProcess)) described_steps(fit$value$preProcess)
}

importance_of <- function(fit, ...) {
  # caret's measure for gbm looks for that package's functions on the search path.
  attach_packages(fit$value$modelInfo)
  found <- varImp(fit$value, ...)
  table <- found$importance
  c(as_cells(as.matrix(table)), list(rows = rownames(table), model = found$model))
}

trained_confusion <- function(fit, norm) {
  found <- confusionMatrix(fit$value, norm)
  list(table = as_cells(unclass(found$table)), B = found$B, text = found$text)
}
