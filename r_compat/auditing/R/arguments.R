# A call's arguments as plain data. Each is a list with a `kind`, which arguments.py reads.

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
  if (length(given) && "UseMethod" %in% all.names(body(definition))) {
    for (class in c(.class2(eval(given[[1]]$value, watched$promises$scope)), "default")) {
      method <- getS3method(watched$name, class, TRUE, asNamespace(watched$package))
      if (!is.null(method)) break
    }
    if (!is.null(method)) {
      numbers <- setNames(as.list(seq_along(given)), names(given))
      if (identical(names(numbers)[1], first)) names(numbers)[1] <- ""
      order <- unlist(as.list(match.call(method, as.call(c(quote(f), numbers))))[-1])
      given <- setNames(given[order], names(order))
      first <- names(formals(method))[1]
    }
  }
  if (is.null(names(given))) names(given) <- character(length(given))
  structure(given, leads = identical(names(given)[1], first))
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
    values[at] <- list(
      if (was_framed) {
        framed$values[[name]]
      } else if (watched$package %in% MASKING && at > 1 && any(all.vars(expression) %in% names(values[[1]]))) {
        in_columns(name, expression, values[[1]], watched$caller)
      } else {
        eval(given[[at]]$value, watched$promises$scope)
      }
    )
  }
  setNames(values, names(given))
}

in_columns <- function(name, expression, table, caller) {
  if (is.name(expression) || name == "by") all.vars(expression) else eval(expression, table, caller)
}

# Return the `arguments`, and any `renames` of terms that the formula needed.
described_arguments <- function(watched, given, values) {
  labels <- lapply(given, function(one) label_of(one$expression))
  renames <- NULL
  at <- Position(function(value) inherits(value, "formula"), values)
  if (!is.na(at)) {
    reject_other_options(watched$options)
    is_data <- names(values) == "data" | (names(values) == "" & seq_along(values) == at + 1)
    data_at <- if (at == 1 || names(values)[at] %in% c("formula", "form")) c(which(is_data), NA)[1]
    if (!is.null(data_at)) {
      if (is.na(data_at)) data_at <- length(values) + 1
      found <- self_contained(values[[at]], if (data_at <= length(values)) values[[data_at]])
      values[c(at, data_at)] <- found[c("formula", "data")]
      names(values)[data_at] <- "data"
      renames <- found$renames
      values <- with_per_row(values, given)
    } else {
      found <- with_constants(values[[at]], character())
      values[[at]] <- found$formula
      renames <- found$renames
    }
  }
  if (length(values) && watched$package == "dplyr" && inherits(values[[1]], "grouped_df")) {
    values$group_by <- dplyr::group_vars(values[[1]])
  }
  if (watched$name == "set.seed" && RNGkind()[3] != "Rejection") values$sample.kind <- RNGkind()[3]
  length(labels) <- length(values)
  list(arguments = Map(described_argument, values, names(values), labels), renames = renames)
}

reject_other_options <- function(options) {
  for (name in names(options)) {
    if (!identical(unname(options[[name]]), unname(DEFAULT_OPTIONS[[name]]))) {
      refuse("The script has changed options(", name, "), which pycaretfolds does not have.")
    }
  }
}

# The names in `d` or `d$y`, for the line of Python that is shown.
label_of <- function(expression) {
  if (is.name(expression)) return(as.character(expression))
  if (is_call_to(expression, quote(`$`)) && is.name(expression[[2]])) as.character(expression)[-1]
}

# Python takes a column's name or a condition on columns as text, and rows as positions from 0.
with_per_row <- function(values, given) {
  columns <- names(values$data)
  for (name in intersect(names(given), PER_ROW)) {
    expression <- given[[name]]$expression
    is_plain <- is.language(expression) && all(all.names(expression) %in% c(columns, FORMULA_OPERATORS))
    if (is_plain && length(all.vars(expression)) && (name != "subset" || is.logical(values[[name]]))) {
      values[[name]] <- if (is.name(expression)) as.character(expression) else as_text(expression)
    } else if (name == "subset" && !is.null(values$subset)) {
      rows <- setNames(seq_len(nrow(values$data)), rownames(values$data))[values$subset]
      values$subset <- unname(rows[!is.na(rows)])
    }
  }
  values
}

as_text <- function(code) {
  paste(trimws(deparse(code, 500, TRUE, c("keepNA", "digits17"))), collapse = " ")
}

# Replace each variable of a formula for which `replacement` has something.
with_variables <- function(formula, replacement) {
  changed <- function(code) {
    is_variable <- is.name(code) || (is.call(code) && as.character(code[[1]])[1] %in% c("$", "[", "[["))
    if (is_variable && nzchar(deparse(code)[1]) && !identical(code, quote(.))) {
      found <- replacement(code)
      return(if (is.null(found)) code else found)
    }
    if (is.call(code)) for (at in seq_along(code)[-1]) if (is.language(code[[at]])) code[[at]] <- changed(code[[at]])
    code
  }
  spelt <- function(formula) {
    variables <- attr(terms(formula, allowDotAsName = TRUE), "variables")
    as.list(variables)[-1]
  }
  before <- spelt(formula)
  after <- lapply(before, changed)
  differs <- !mapply(identical, before, after)
  renames <- setNames(lapply(after[differs], deparse1), vapply(before[differs], deparse1, ""))
  list(formula = changed(formula), renames = renames)
}

# Write out the short values that a formula finds outside its table, such as a loop's degree.
with_constants <- function(formula, columns, n_rows = Inf, on_column = function(code, value) NULL) {
  with_variables(formula, function(code) {
    if (is.name(code) && as.character(code) %in% c(columns, "pi", "T", "F")) return(NULL)
    value <- unless_it_fails(eval(code, environment(formula)))
    if (!is.atomic(value) || is.null(value)) return(NULL)
    if (NROW(value) == n_rows) return(on_column(code, value))
    if (length(value) == 1 || (is.finite(n_rows) && !is.object(value))) {
      str2lang(as_text(if (is.numeric(value)) as.double(value) else unname(value)))
    }
  })
}

# A formula in Python sees only its table, so that gains the columns which R found elsewhere.
self_contained <- function(formula, data) {
  if (is.null(data) || is.environment(data)) {
    first <- eval(attr(terms(formula), "variables")[[2]], environment(formula))
    data <- as_table(setNames(list(), character()), NROW(first))
  }
  table <- if (is.data.frame(data)) data else as.data.frame(data)
  own <- names(table)
  if (all(all.vars(formula) %in% c(own, ".")) && !"[" %in% all.names(formula)) {
    return(list(formula = formula, data = table))
  }
  as_column <- function(code, value) {
    if (NCOL(value) > 1) refuse("The formula uses ", quoted(deparse1(code)), ", a matrix. Make its columns part of `data`.")
    name <- if (is_call_to(code, quote(`$`))) as.character(code[[3]]) else make.names(deparse1(code))
    if (is.name(code)) name <- as.character(code)
    while (name %in% names(table) && !identical(table[[name]], drop(value))) name <- paste0(name, "_")
    table[[name]] <<- drop(value)
    as.name(name)
  }
  found <- with_constants(formula, own, nrow(table), as_column)
  added <- setdiff(names(table), own)
  sides <- as.list(found$formula)[-1]
  is_plain_response <- length(sides) == 2 && all(added %in% all.vars(sides[[1]]))
  if ("." %in% all.vars(formula) && length(added) && !is_plain_response) {
    spelt_out <- formula(terms(formula, data = table[own], simplify = TRUE))
    found <- with_constants(spelt_out, own, nrow(table), as_column)
  }
  c(found, list(data = table))
}

# R's row numbers, which count from 0 in Python.
POSITIONS <- c("subset", "index", "indexOut", "indexFinal", "parm")
LONGEST_LITERAL <- 12

described_argument <- function(value, name, label = NULL) {
  if (name %in% POSITIONS && !is.null(value)) {
    value <- rapply(list(value), function(rows) if (is.numeric(rows)) as.integer(rows) - 1L else rows, how = "list")[[1]]
  }
  c(argument_of_kind(value, name), list(label = label))
}

argument_of_kind <- function(value, name) {
  if (inherits(value, "formula")) return(list(kind = "literal", value = as_text(`attributes<-`(value, NULL))))
  if (inherits(value, "family")) return(made_by(value$family, list(link = value$link)))
  if (name == "file") return(described_file(value))
  if (name %in% c("trControl", "rfeControl") && is.list(value)) return(described_control(value, name))
  if (is.function(value) || (name == "functions" && is.list(value))) return(named_function(value, name))
  if (!is.null(earlier <- origin_of(value))) return(c(list(kind = "result"), earlier))
  if (is.null(value) || is_short(value)) return(list(kind = "literal", value = c(value)))
  if (is_data(value) || (name %in% c(POSITIONS, "seeds") && is.list(value))) {
    return(list(kind = "data", number = data_number(value, name)))
  }
  if (is.list(value) && !is.object(value)) {
    return(list(kind = "list", items = lapply(value, described_argument, name)))
  }
  refuse(
    if (nzchar(name)) paste0("`", name, "`") else "An argument", " is of class ", quoted(class(value)[1]),
    ", and is not the unchanged result of a call that pycaretfolds mirrors."
  )
}

# Whether it reads well written out, as a few steps or round numbers do.
is_short <- function(value) {
  is.atomic(value) && !is.object(value) && is.null(dim(value)) && length(value) <= LONGEST_LITERAL &&
    (!is.double(value) || !is.null(names(value)) || sum(nchar(value), na.rm = TRUE) <= 4 * LONGEST_LITERAL)
}

is_data <- function(value) is.data.frame(value) || is.atomic(value)

made_by <- function(maker, values) {
  list(kind = "made", name = maker, items = Map(described_argument, values, names(values)))
}

# Only the settings that differ from caret's defaults, as one would write them.
described_control <- function(control, name) {
  maker <- if (name == "trControl") "trainControl" else name
  usual <- getExportedValue("caret", maker)(method = control$method)
  is_usual <- vapply(names(control), function(one) identical(control[[one]], usual[[one]]), NA)
  changed <- control[!is_usual | names(control) == "method"]
  if (!is.null(changed$preProcOptions)) {
    changed$preProcOptions <- modifyList(list(), changed$preProcOptions)
  }
  made_by(maker, changed)
}

named_function <- function(value, name) {
  for (package in intersect(c("caret", "stats", "base"), loadedNamespaces())) {
    namespace <- asNamespace(package)
    for (known in intersect(settings$values, names(namespace))) {
      if (identical(value, namespace[[known]])) return(list(kind = "function", name = known))
    }
  }
  own <- Filter(function(one) identical(value, globalenv()[[one]]), ls(globalenv()))
  refuse(
    "`", name, "` is written in R", if (length(own)) paste0(", as ", quoted(own[1])),
    ". Port it by hand, and check the call with verify."
  )
}

described_file <- function(path) {
  if (!is.character(path) || !file_test("-f", path)) refuse("`file` is not the name of a file on disk.")
  list(kind = "file", path = path, number = data_number(readBin(path, "raw", file.size(path)), "file"))
}

# The values that were sent last, so that a loop does not send its table on every turn.
recent <- list2env(list(values = list(), numbers = integer(), count = 0L))
MOST_RECENT <- 24

data_number <- function(value, name = "") {
  at <- Position(function(known) identical(known, value, num.eq = FALSE), recent$values, nomatch = 0L)
  if (at) {
    number <- recent$numbers[at]
  } else {
    plain <- plain_data(value, name)
    number <- recent$count <- recent$count + 1L
    send(list(number = number, data = plain))
  }
  others <- setdiff(seq_len(min(length(recent$values), MOST_RECENT)), at)
  recent$values <- c(list(value), recent$values[others])
  recent$numbers <- c(number, recent$numbers[others])
  number
}

plain_data <- function(value, name) {
  if (is.matrix(value) && !is.table(value) && !is.null(colnames(value))) {
    if (anyDuplicated(rownames(value))) rownames(value) <- NULL
    value <- as.data.frame(value)
  }
  if (is.data.frame(value)) {
    for (column in names(value)[vapply(value, function(one) !is.null(attr(one, "contrasts")), NA)]) {
      refuse("The column ", quoted(column), " has contrasts of its own, which pycaretfolds lacks.")
    }
  }
  plain(value)
}
