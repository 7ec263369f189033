# A formula is the one piece of a caller's text that R evaluates. It is checked against this list,
# and then evaluated where nothing else can be found.

FORMULA_OPERATORS <- c(
  "(", "+", "-", "*", "/", "^", ":", "%%", "%/%", "%in%",
  "<", ">", "<=", ">=", "==", "!=", "!", "&", "|"
)

FORMULA_FUNCTIONS <- list(
  base = c(
    "abs", "sign", "sqrt", "floor", "ceiling", "trunc", "round", "exp", "expm1",
    "log", "log1p", "log2", "log10", "gamma", "lgamma",
    "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh",
    "I", "pmin", "pmax", "ifelse", "is.na", "cbind",
    "c", "seq", "min", "max", "sum", "range", "mean",
    "factor", "ordered", "droplevels", "cut", "scale", "as.factor", "as.ordered",
    "as.numeric", "as.double", "as.integer", "as.logical", "as.character", "as.Date"
  ),
  stats = c(
    "plogis", "qlogis", "pnorm", "qnorm", "median", "sd", "var", "quantile",
    "offset", "relevel", "poly", "polym"
  ),
  splines = c("bs", "ns")
)

# An embedded R has no guard on its C stack, and each term of a sum is one level.
DEEPEST_FORMULA <- 6000

checked_formula <- function(text) {
  # In brackets, as it is inside lm(...), a formula may break its line before an operator.
  parsed <- tryCatch(str2lang(paste0("(", text, "\n)")), error = function(condition) {
    refuse("R cannot read `formula`: ", conditionMessage(condition))
  })
  parsed <- if (is_call_to(parsed, quote(`(`))) parsed[[2]]
  if (!is_call_to(parsed, quote(`~`))) {
    refuse("`formula` must be a formula such as \"y ~ x\", but it is not.")
  }
  level <- inner_calls(list(parsed))
  for (depth in seq_len(DEEPEST_FORMULA)) {
    if (!length(level)) return(as_formula(parsed))
    for (node in level) check_function(node[[1]])
    level <- inner_calls(level)
  }
  refuse("`formula` may nest or chain at most ", DEEPEST_FORMULA, " terms. Use `.` for the rest.")
}

is_call_to <- function(node, name) is.call(node) && identical(node[[1]], name)

inner_calls <- function(calls) {
  arguments <- unlist(lapply(calls, function(node) as.list(node)[-1]), FALSE, FALSE)
  arguments[vapply(arguments, is.call, NA)]
}

check_function <- function(head) {
  is_qualified <- is_call_to(head, quote(`::`)) && length(head) == 3 &&
    is.name(head[[2]]) && is.name(head[[3]])
  allowed <- if (is_qualified) {
    as.character(head[[3]]) %in% FORMULA_FUNCTIONS[[as.character(head[[2]])]]
  } else {
    is.name(head) && as.character(head) %in% c(FORMULA_OPERATORS, unlist(FORMULA_FUNCTIONS))
  }
  if (!allowed) {
    name <- if (is.name(head) || is_qualified) deparse(head) else "a computed function"
    refuse("`formula` calls ", name, ", which is not supported. Compute the column first.")
  }
}

as_formula <- function(call) structure(call, class = "formula", .Environment = formula_scope())

formula_scope <- function() {
  # model.frame gathers the variables with list().
  basics <- mget(c(FORMULA_OPERATORS, "list", "pi", "T", "F"), baseenv())
  scope <- list2env(basics, parent = emptyenv())
  for (package in names(FORMULA_FUNCTIONS)) {
    for (name in FORMULA_FUNCTIONS[[package]]) scope[[name]] <- getExportedValue(package, name)
  }
  # This `::` sees only the scope, whatever package it is asked for.
  scope[["::"]] <- local(
    function(package, name) get(as.character(substitute(name)), scope),
    list2env(list(scope = scope), parent = baseenv())
  )
  scope
}

# The column that is the response, if it is a plain one.
response_column <- function(formula) {
  if (length(formula) == 3 && is.name(formula[[2]])) as.character(formula[[2]])
}

kept_rows <- function(frame, n) setdiff(seq_len(n), attr(frame, "na.action"))

as_cells <- function(matrix) list(cells = unname(matrix), names = as.character(colnames(matrix)))

design_matrix <- function(formula, data) {
  frame <- model.frame(checked_formula(formula), data, na.action = na.omit)
  c(as_cells(model.matrix(terms(frame), frame)), list(rows = kept_rows(frame, nrow(data))))
}

dummy_vars <- function(formula, data, ...) {
  dummies <- dummyVars(checked_formula(formula), data, ...)
  list(
    object = kept(dummies), printout = printed(dummies), form = deparse1(dummies$form),
    vars = dummies$vars, facVars = as.character(dummies$facVars), lvls = dummies$lvls,
    names = colnames(predict(dummies, data))
  )
}

dummy_columns <- function(dummies, newdata, na_action) {
  columns <- predict(dummies$value, newdata, na.action = na_function(na_action))
  c(as_cells(columns), list(kept = match(rownames(columns), rownames(newdata))))
}
