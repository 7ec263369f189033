# Random objects of every type, each with its serialisation and with R's own account of it.
function(seed, count) {
  set.seed(seed)
  pick <- function(values, n = 1) values[sample.int(length(values), n, TRUE)]
  home <- new.env(parent = baseenv())
  home$itself <- home
  delayedAssign("promised", stop("never run"), home, home)
  compiled <- compiler::cmpfun(eval(quote(function(x, ..., y = 2) {
    for (i in x) if (i > y) return(function() switch(i, a = x[, 1] ~ i, ...))
  }), home))
  with_dots <- eval(quote((function(...) environment())(1, b = 2)), home)
  latin1 <- iconv("\u00e9t\u00e9", "UTF-8", "latin1")
  texts <- c("", "a", "NA", NA, "two words", "\u5e74", "line\nbreak", "\\?\"'", latin1)
  doubles <- c(0, -1.5, pi, 1e5, 123456.7, 1e-5, 3 * 1.1, 1e15, 1e300, 5e-324, NA, NaN, Inf, -Inf)
  leaf <- function(n = pick(0:4), from = pick(-5:5)) switch(pick(1:19),
    NULL, pick(c(TRUE, FALSE, NA), n), pick(c(1L, -7L, 100000L, NA), n), pick(doubles, n),
    pick(texts, n), as.raw(pick(0:255, n)), complex(n, pick(1:3, n), -0.5),
    from:pick(-5:5), (3e9 + from):3e9, sort(pick(1:9, n)), sort(runif(n)),
    as.character(pick(c(1L, 100000L, NA), n)), as.character(pick(doubles, n)), as.character(from:3),
    factor(pick(c(100000L, 200000L, NA), n)), as.name(pick(c("x", "a b"))),
    pick(list(home, with_dots, globalenv(), emptyenv(), baseenv(), asNamespace("stats")))[[1]],
    pick(list(compiled, sum, `if`, new("externalptr"), .Internal(bodyCode(compiled))))[[1]],
    pick(list(quote(f(x[, 1], b = -2)), as.formula("y ~ . + log(x)", home), expression(a, 1)))[[1]]
  )
  object <- function(depth) {
    if (depth == 0 || runif(1) < 0.3) {
      value <- leaf()
    } else {
      value <- lapply(seq_len(pick(0:4)), function(at) object(depth - 1))
      if (runif(1) < 0.5) names(value) <- pick(c("a", "b", "\u00e9"), length(value))
      if (runif(1) < 0.3) value <- pick(list(as.pairlist(value), as.call(c(quote(f), value))))[[1]]
    }
    if (depth > 0 && is.vector(value) && runif(1) < 0.4) attr(value, "extra") <- object(depth - 1)
    value
  }
  account <- function(value) {
    if (is.symbol(value)) return(list(type = "symbol", content = as.character(value), attributes = NULL))
    plain <- if (is.object(value) && is.atomic(value)) unclass(value) else value
    content <- switch(typeof(value),
      logical = , integer = , raw = as.character(as.integer(plain)),
      double = sprintf("%.17g", ifelse(is.na(plain), NaN, plain)),
      complex = sprintf("%.17g", rbind(Re(plain), Im(plain))),
      character = enc2utf8(as.character(plain)),
      list = , expression = , pairlist = , language = unname(lapply(as.list(unclass(value)), account))
    )
    attached <- if (!is.environment(value)) attributes(value)
    if (is.call(value)) attached$names <- names(value)
    parts <- lapply(attached[setdiff(names(attached), "srcref")], account)
    list(type = typeof(value), content = content, attributes = if (length(parts)) parts)
  }
  lapply(seq_len(count), function(at) {
    value <- object(3)
    # Only in hexadecimal does the ASCII form keep every bit.
    form <- pick(list(list(), list(version = 2), list(xdr = FALSE), list(ascii = NA)))[[1]]
    saved <- do.call(serialize, c(list(value, NULL), form), quote = TRUE)
    list(saved = paste(memCompress(saved), collapse = ""), account = account(value))
  })
}
