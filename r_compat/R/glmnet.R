# glmnet and cv.glmnet, called directly.

glmnet_arguments <- function(arguments) {
  # glmnet 5 takes these two through `control`, and warns of them by themselves.
  usual <- list(thresh = 1e-7, maxit = 1e5, trace.it = 0)
  for (name in names(usual)) if (isTRUE(arguments[[name]] == usual[[name]])) arguments[[name]] <- NULL
  for (name in c("penalty.factor", "lower.limits", "upper.limits")) {
    values <- unlist(arguments[[name]])
    if (setequal(names(values), colnames(arguments$x))) values <- values[colnames(arguments$x)]
    if (length(values) == 1 && name == "penalty.factor") values <- rep(values, ncol(arguments$x))
    arguments[[name]] <- values
  }
  for (name in intersect(c("lambda", "foldid"), names(arguments))) {
    arguments[[name]] <- as.numeric(unlist(arguments[[name]]))
  }
  arguments
}

# R keeps the folds only along with the held-out predictions, which the twin then drops if unasked.
cv_glmnet_arguments <- function(arguments) {
  arguments$keep <- TRUE
  glmnet_arguments(arguments)
}

glmnet_parts <- function(fit) {
  list(
    lambda_ = fit$lambda, df = as.integer(fit$df), dev_ratio = fit$dev.ratio, nulldev = fit$nulldev,
    coefficients = unname(do.call(rbind, lapply(c(coef(fit)), as.matrix)))
  )
}

cv_glmnet_parts <- function(fit) {
  is_kept <- !is.null(fit$foldid)
  c(glmnet_parts(fit$glmnet.fit), list(
    cvm = unname(fit$cvm), cvsd = unname(fit$cvsd), nzero = as.integer(fit$nzero),
    name = unname(fit$name), lambda_min = fit$lambda.min, lambda_1se = fit$lambda.1se,
    foldid = if (is_kept) as.integer(fit$foldid),
    fit_preval = if (is_kept) matrix(fit$fit.preval, length(fit$foldid))
  ))
}

glmnet_coef <- function(fit, ...) glmnet_prediction(fit, type = "coefficients", ...)

glmnet_prediction <- function(fit, newx, s = NULL, type = "link", x = NULL, ...) {
  if (is.list(s)) s <- unlist(s)
  if (is.character(s)) s <- chartr("_", ".", s)
  arguments <- list(fit, newx = if (!missing(newx)) newx, s = s, type = type, ...)
  if (!is.null(x)) arguments$x <- data.matrix(x)
  found <- do.call(predict, Filter(Negate(is.null), arguments))
  type <- match.arg(type, c("link", "response", "coefficients", "nonzero", "class"))
  if (type == "nonzero") return(glmnet_positions(found, fit))
  if (type == "coefficients") {
    as_table <- function(part) as.data.frame(as.matrix(part))
    return(if (is.list(found)) lapply(found, as_table) else as_table(found))
  }
  if (length(dim(found)) == 3) {
    if (dim(found)[3] > 1) refuse("Give one `s` at a time for a multinomial fit in R.")
    return(as.data.frame(matrix(found, nrow(found), dimnames = list(NULL, colnames(found)))))
  }
  if (length(found) == nrow(newx)) as.vector(found) else as.data.frame(found, row.names = FALSE)
}

# From 0, with a list only where there are several lambdas.
glmnet_positions <- function(found, fit) {
  by_lambda <- function(sets) {
    sets <- lapply(unname(as.list(sets)), function(at) as.integer(at) - 1L)
    if (length(sets) == 1) sets[[1]] else sets
  }
  path <- if (inherits(fit, "cv.glmnet")) fit$glmnet.fit else fit
  if (inherits(path, "multnet")) lapply(found, by_lambda) else by_lambda(found)
}

glmnet_importance <- function(fit, lambda = NULL, scale = NULL) {
  library(glmnet)
  if (!inherits(fit, "cv.glmnet")) return(varImp(fit, lambda = lambda))
  if (is.null(lambda)) lambda <- "lambda.1se"
  varImp(fit$glmnet.fit, lambda = if (is.character(lambda)) fit[[chartr("_", ".", lambda)]] else lambda)
}
