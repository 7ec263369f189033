# Finding what a call's arguments were, without evaluating any of them sooner or twice.


# Unlike reading them, this leaves the arguments unevaluated, and safe from the function's changes.
promises_of <- function(frame, definition) {
  names <- names(formals(definition))
  is_given <- vapply(names, function(name) !eval(call("missing", as.name(name)), frame), NA)
  promises <- new.env(parent = baseenv())
  share(names[is_given], frame, promises)
  list(scope = promises, names = names[is_given])
}

# R changes a value in place if only its promise holds it, as train does with an inline
# trainControl(...). So the function gets a second promise, which looks the same and takes its value
# from the first.
shield <- function(frame, promises, package) {
  if (package %in% MASKING) return() # these evaluate the expression for themselves
  lapply(setdiff(promises$names, "..."), function(name) {
    expression <- expression_of(name, promises)
    if (!is.call(expression)) return()
    stand_in <- function(...) promises$scope[[name]]
    head <- expression[[1]]
    while (is.call(head)) { # such as caret::trainControl
      stand_in <- giving(stand_in)
      head <- head[[1]]
    }
    if (!is.name(head)) return()
    scope <- list2env(setNames(list(stand_in), as.character(head)), parent = baseenv())
    do.call(delayedAssign, list(name, expression, scope, frame))
  })
}

giving <- function(value) {
  force(value)
  function(...) value
}

expression_of <- function(name, promises) do.call(substitute, list(as.name(name), promises$scope))

# Each argument as its `expression` and the code that gives its `value`, named as it was given.
given_arguments <- function(promises) {
  found <- list()
  for (name in promises$names) {
    if (name == "...") {
      expressions <- as.list(substitute(list(...), promises$scope))[-1]
      values <- lapply(sprintf("..%d", seq_along(expressions)), as.name)
    } else {
      expressions <- setNames(list(expression_of(name, promises)), name)
      values <- list(as.name(name))
    }
    is_blank <- vapply(expressions, function(one) is.name(one) && !nzchar(one), NA)
    found <- c(found, Map(list, expression = expressions, value = values)[!is_blank])
  }
  found
}

# A generic has few names of its own, so its method's are used: `preProc` becomes `preProcess` in
# Python, but only R knows that train's second argument is `data` after a formula.
matched_arguments <- function(watched) {
  given <- given_arguments(watched$promises)
  definition <- get(watched$own, asNamespace(watched$package))
  first <- names(formals(definition))[1]
  if (length(given) && any(c("UseMethod", "standardGeneric") %in% all.names(body(definition)))) {
    method <- dispatched(watched, given)$method
    if (!is.null(method)) {
      numbers <- setNames(as.list(seq_along(given)), names(given))
      if (identical(names(numbers)[1], first)) names(numbers)[1] <- ""
      order <- unlist(as.list(match.call(method, as.call(c(quote(f), numbers))))[-1])
      given <- setNames(given[order], names(order))
      first <- names(formals(method))[1]
    }
  }
  if (!watched$own %in% c(watched$name, names(settings$synonyms))) reject_other_method(watched, given)
  if (is.null(names(given))) names(given) <- character(length(given))
  structure(given, leads = identical(names(given)[1], first))
}

# The method that the generic chooses for the first argument, and its `name`.
dispatched <- function(watched, given) {
  object <- eval(given[[1]]$value, watched$promises$scope)
  generic <- get(watched$own, asNamespace(watched$package))
  if (isS4(object) && isS4(generic)) {
    method <- selectMethod(generic, class(object), optional = TRUE)
    if (!is.null(method)) return(list(method = unRematchDefinition(method)))
  }
  for (class in c(.class2(object), "default")) {
    method <- getS3method(watched$name, class, TRUE, asNamespace(watched$package))
    if (!is.null(method)) return(list(method = method, name = paste0(watched$name, ".", class)))
  }
}

# A script may call a method by name to get another answer, as with summary.lm of a glm.
reject_other_method <- function(watched, given) {
  usual <- if (length(given)) dispatched(watched, given)$name
  if (!is.null(usual) && usual != watched$own) {
    refuse("It calls ", watched$own, ", where pycaretfolds would do as ", usual, " does.")
  }
}

PER_ROW <- c("subset", "weights", "offset")
# Packages whose functions look an argument up among the columns of their table.
MASKING <- c("dplyr", "rsample")

evaluated_arguments <- function(watched, given) {
  framed <- watched$framed
  values <- vector("list", length(given))
  for (at in seq_along(given)) {
    name <- names(given)[at]
    expression <- given[[at]]$expression
    was_framed <- name %in% c(PER_ROW, if (is.call(expression)) "data") &&
      identical(framed$expressions[[name]], expression) && !is.null(framed$values[[name]])
    is_masked <- watched$package %in% MASKING && at > 1 &&
      any(all.vars(expression) %in% names(values[[1]]))
    names_column <- watched$name == "roc" && is.data.frame(values[[1]]) &&
      name %in% c("response", "predictor")
    values[at] <- list(
      if (was_framed) {
        framed$values[[name]]
      } else if (is_masked) {
        in_columns(name, expression, values[[1]], watched$caller)
      } else if (names_column) {
        values[[1]][[as.character(expression)]]
      } else {
        eval(given[[at]]$value, watched$promises$scope)
      }
    )
  }
  names(values) <- names(given)
  if (watched$name == "roc" && is.data.frame(values[[1]])) values[-1] else values
}

in_columns <- function(name, expression, table, caller) {
  if (is.name(expression) || name == "by") all.vars(expression) else eval(expression, table, caller)
}
