# preProcess and the filters.

learnt_steps <- function(x, ...) {
  described_steps(do.call(preProcess, c(list(quote(x)), Filter(Negate(is.null), list(...)))))
}

described_steps <- function(steps) {
  # Python's function cannot outlive this call, so transformed() is given it again.
  steps$knnSummary <- mean
  powers <- list(BoxCox = steps$bc, YeoJohnson = steps$yj)
  powers <- lapply(Filter(length, powers), function(fits) {
    vapply(fits, function(fit) if (is.list(fit)) as.numeric(fit$lambda) else fit, 0)
  })
  plain <- c("method", "dim", "mean", "std", "median", "ranges", "rotation", "numComp")
  c(
    list(object = kept(steps), printout = printed(steps), lambdas = powers),
    lapply(setNames(nm = plain), function(name) steps[[name]]),
    list(data = if (!is.null(steps$data)) as_cells(as.matrix(steps$data)))
  )
}

transformed <- function(steps, newdata, knnSummary) {
  steps <- steps$value
  if (!is.null(knnSummary)) steps$knnSummary <- knnSummary
  result <- predict(steps, newdata)
  list(names = names(result), numbers = as.list(Filter(is.numeric, result)))
}

near_zero <- function(x, ...) `rownames<-`(nearZeroVar(x, ...), NULL)

correlated <- function(x, ...) findCorrelation(`rownames<-`(as.matrix(x), names(x)), ...)
