# lm, glm and their generics. Arguments go into the call as values, since the formula's scope has no
# variables, so that update and step can run the call again.

# A value per row arrives as its values, as a column's name, or as the text of an expression.
per_row_argument <- function(given) {
  if (!is.null(given$column)) return(as.name(given$column))
  if (!is.null(given$expression)) return(checked_formula(paste("~", given$expression))[[2]])
  given$values
}

model_arguments <- function(arguments) {
  given <- names(Filter(Negate(is.null), arguments))
  for (name in intersect(given, c("subset", "weights", "offset"))) {
    arguments[[name]] <- per_row_argument(arguments[[name]])
  }
  if ("na.action" %in% given) {
    arguments$na.action <- getExportedValue("stats", arguments$na.action)
  }
  if ("family" %in% given) {
    # The families read their link's name from the call.
    arguments$family <- do.call(arguments$family$name, list(link = arguments$family$link))
  }
  arguments
}

# A formula may not call these, but add1 looks for them in its scope to make a model frame.
model_formula <- function(text) {
  formula <- checked_formula(text)
  list2env(list(model.frame = model.frame, glm = glm, `~` = `~`), environment(formula))
  formula
}

# R's glm stops at a response of text, and its summary at one of dates.
with_usable_response <- function(data, formula) {
  name <- response_column(formula)
  response <- if (!is.null(name)) data[[name]]
  if (is.character(response)) data[[name]] <- factor(response)
  if (inherits(response, c("Date", "POSIXct", "difftime"))) data[[name]] <- as.numeric(response)
  data
}

fitted_model <- function(fitter, formula, arguments) {
  formula <- model_formula(formula)
  arguments <- Filter(Negate(is.null), model_arguments(arguments))
  arguments$data <- with_usable_response(arguments$data, formula)
  described_model(do.call(fitter, c(list(formula = formula), arguments)))
}

updated_model <- function(fit, formula, changes) {
  changes <- model_arguments(changes)
  # update refuses to remove an argument that the call lacks.
  changes <- changes[!vapply(changes, is.null, NA) | names(changes) %in% names(fit$value$call)]
  if (!is.null(changes$data)) {
    changes$data <- with_usable_response(changes$data, formula(fit$value))
  }
  formula <- if (!is.null(formula)) list(formula. = checked_formula(formula))
  described_model(do.call(update, c(list(fit$value), formula, changes)))
}

stepped_model <- function(fit, with_mass, scope, arguments) {
  if (!is.null(scope)) arguments$scope <- lapply(scope, checked_formula)
  described_model(do.call(if (with_mass) MASS::stepAIC else step, c(list(fit$value), arguments)))
}

described_model <- function(fit) {
  path <- fit$anova
  if (!is.null(path)) path <- data.frame(Step = as.character(path$Step), path[-1], check.names = FALSE)
  list(
    fit = kept(fit), formula = deparse1(formula(fit), collapse = ""), coefficients = coef(fit),
    fitted = fit$fitted.values, summary = described_summary(fit), aic = AIC(fit), path = path,
    printout = printed(with_short_call(fit))
  )
}

with_short_call <- function(fit) {
  for (name in setdiff(names(fit$call)[-1], "formula")) {
    if (!is.language(fit$call[[name]])) fit$call[[name]] <- as.name(name)
  }
  fit
}

described_summary <- function(fit, ...) {
  found <- summary(with_short_call(fit), ...)
  numbers <- c(
    "sigma", "r.squared", "adj.r.squared", "dispersion", "deviance", "null.deviance",
    "df.residual", "df.null", "aic", "iter"
  )
  list(
    coefficients = found$coefficients, fstatistic = found$fstatistic,
    numbers = vapply(found[intersect(numbers, names(found))], as.numeric, 0),
    printout = printed(found)
  )
}

summary_of_model <- function(fit, arguments) {
  do.call(described_summary, c(list(fit$value), arguments))
}

summary_of_final_model <- function(fit, arguments) {
  model <- fit$value$finalModel
  if (inherits(model, "lm")) summary_of_model(kept(model), arguments)
}

model_generic <- function(generic, fits, arguments) {
  call <- getExportedValue(switch(generic, vif = "car", varImp = "caret", "stats"), generic)
  if (!is.null(arguments$weights)) arguments$weights <- prediction_weights(arguments)
  # AIC names its rows by its arguments as written, so the fits go in under short names.
  models <- setNames(lapply(fits, `[[`, "value"), paste0("model", seq_along(fits)))
  found <- do.call(call, c(lapply(names(models), as.name), arguments), envir = list2env(models))
  if (inherits(found, "logLik")) return(c(found, attr(found, "df"), attr(found, "nobs")))
  # A glm's confint drops one row to a vector, and so loses its name.
  if (generic == "confint" && !is.matrix(found)) {
    names <- names(coef(models[[1]]))
    row <- if (is.character(arguments$parm)) arguments$parm else names[c(arguments$parm, 1)[1]]
    found <- matrix(found, 1, dimnames = list(row, names(found)))
  }
  found
}

prediction_weights <- function(arguments) {
  eval(per_row_argument(arguments$weights), arguments$newdata, formula_scope())
}
