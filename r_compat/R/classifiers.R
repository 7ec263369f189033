# lda, qda, knn and knn3, called directly.

discriminant_arguments <- function(arguments) {
  arguments$prior <- unlist(arguments$prior)
  if (is.null(arguments$formula)) arguments$na.action <- NULL # with a matrix, it drops every row
  arguments
}

discriminant_parts <- function(fit) {
  if (!is.null(fit$posterior)) { # with CV = TRUE
    classes <- setNames(fit$class, rownames(fit$posterior))
    return(list(class = per_row(classes), posterior = per_row(fit$posterior)))
  }
  if (inherits(fit, "qda")) fit$scaling <- c(fit$scaling)
  unclass(fit)[intersect(c("prior", "counts", "means", "scaling", "svd", "ldet"), names(fit))]
}

neighbour_parts <- function(fit) list(k = fit$k)

# knn3 refuses an outcome that is no factor, or with a formula predicts no class for it.
neighbour_arguments <- function(arguments) {
  if (is.null(arguments$formula)) {
    arguments$y <- as.factor(arguments$y)
    arguments$na.action <- NULL
  } else if (!is.null(name <- response_column(arguments$formula))) {
    arguments$data[[name]] <- as.factor(arguments$data[[name]])
  }
  arguments
}

class_knn <- function(train, test, cl, arguments) {
  absent <- setdiff(names(train), names(test))
  if (length(absent)) refuse("`test` lacks the predictor ", quoted(absent[1]), ".")
  found <- do.call(class::knn, c(list(train, test[names(train)], cl), arguments))
  list(pred = c(found), prob = attr(found, "prob"))
}
