# kernlab's ksvm and e1071's svm, called directly.

# Python's dicts arrive as lists.
svm_arguments <- function(arguments) {
  for (name in intersect(names(arguments), c("class.weights", "scale", "scaled"))) {
    arguments[[name]] <- unlist(arguments[[name]])
  }
  arguments
}

ksvm_arguments <- function(arguments) {
  # Given "automatic" for a kernel with nothing to estimate, ksvm prints a line.
  estimates <- !is.na(pmatch(arguments$kernel, c("rbfdot", "laplacedot")))
  if (is.character(arguments$kpar) && !estimates) arguments$kpar <- list()
  formula <- arguments[["formula"]]
  if (!is.null(formula) && !is.null(arguments$subset)) {
    # With a formula, ksvm stops at any `subset`, which it loses on the way to model.frame.
    rows <- eval(arguments$subset, arguments$data, environment(formula))
    arguments$data <- arguments$data[rows, , drop = FALSE]
    arguments$subset <- NULL
  }
  if (!is.null(arguments$class.weights)) {
    y <- arguments[["y"]]
    if (!is.null(formula)) y <- model.response(model.frame(formula, arguments$data))
    if (!is.factor(y)) refuse("With `class_weights`, ksvm crashes R unless the outcome is a factor.")
  }
  svm_arguments(arguments)
}

ksvm_parts <- function(fit) {
  list(
    b = fit@b, obj = fit@obj, SVindex = fit@SVindex - 1L, error = if (length(fit@error)) fit@error,
    cross = if (fit@cross != -1) fit@cross, coefficients = unlist(fit@coef),
    kpar = as.double(unlist(kernlab::kpar(fit@kernelf))),
    fitted = if (!is.null(fit@fitted)) ksvm_fitted(fit)
  )
}

ksvm_answers <- function(fit, found) {
  if (fit@type == "C-svc" && !is.factor(found)) factor(found, fit@lev) else drop(found)
}

ksvm_predict <- function(fit, ..., type = "response") {
  found <- kernlab::predict(fit, ..., type = type)
  type <- match.arg(type, c("response", "probabilities", "votes", "decision"))
  if (type == "response" || fit@type != "C-svc") return(ksvm_answers(fit, found))
  if (type == "votes") `colnames<-`(t(found), fit@lev[seq_len(nrow(found))]) else found
}

ksvm_fitted <- function(fit) per_row(ksvm_answers(fit, fit@fitted))

ksvm_coef <- function(fit) if (is.list(fit@coef)) fit@coef else list(fit@coef)

svm_parts <- function(fit) {
  is_classes <- fit$type < 2
  list(
    index = fit$index - 1L, rho = fit$rho, coefs = fit$coefs,
    probA = if (is_classes) fit$probA, probB = if (is_classes) fit$probB,
    sigma = if (!is_classes) fit$sigma, fitted = if (!is.null(fit$fitted)) svm_fitted(fit),
    accuracies = fit$accuracies, MSE = fit[["MSE"]]
  )
}

svm_fitted <- function(fit) per_row(c(fit$fitted))

svm_residuals <- function(fit) per_row(fit$residuals)

svm_predict <- function(fit, ...) {
  found <- predict(fit, ...)
  tables <- attributes(found)
  tables <- tables[intersect(c("decision.values", "probabilities"), names(tables))]
  if (length(tables)) c(list(pred = c(found)), tables) else found
}

svm_summary <- function(fit) {
  list(parts = setNames(list(), character()), printout = printed(summary(fit)))
}
