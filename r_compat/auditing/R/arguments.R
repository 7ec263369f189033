# A call's arguments as plain data. Each is a list with a `kind`, which arguments.py reads.

# Return the `arguments`, and any `renames` of terms that the formula needed.
described_arguments <- function(watched, given, values) {
  expressions <- lapply(given, `[[`, "expression")
  renames <- NULL
  if (watched$name == "naiveBayes" && is.table(values$data)) {
    refuse("naiveBayes takes no table of counts. Give it a row for each case.")
  }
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
  if (watched$name == "sample" && draws_labels(values)) {
    values$x <- seq_len(values$x)
    expressions["x"] <- list(NULL)
  }
  length(expressions) <- length(values)
  list(arguments = Map(described_argument, values, names(values), expressions), renames = renames)
}

# sample(2, n, TRUE, prob) assigns the groups 1 and 2, where Python's sample(2) gives rows 0 and 1.
draws_labels <- function(values) {
  is_count <- is.numeric(values$x) && length(values$x) == 1 && values$x %in% 2:LONGEST_LITERAL
  is_count && isTRUE(as.logical(values$replace))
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
    is_plain <- length(all.vars(expression)) > 0 &&
      all(all.names(expression) %in% c(columns, FORMULA_OPERATORS))
    if (is_plain && (name != "subset" || is.logical(values[[name]]))) {
      values[[name]] <- if (is.name(expression)) as.character(expression) else as_text(expression)
    } else if (name == "subset" && !is.null(values$subset)) {
      rows <- setNames(seq_len(nrow(values$data)), rownames(values$data))[values$subset]
      values$subset <- unname(rows[!is.na(rows)])
    }
  }
  values
}

# R's row numbers, which count from 0 in Python.
POSITIONS <- c("subset", "index", "indexOut", "indexFinal", "parm")
LONGEST_LITERAL <- 12
# By argument, the function that makes it.
CONTROLS <- c(trControl = "trainControl", rfeControl = "rfeControl")

described_argument <- function(value, name, expression = NULL) {
  if (name %in% POSITIONS && !is.null(value)) {
    from_zero <- function(rows) if (is.numeric(rows)) as.integer(rows) - 1L else rows
    value <- if (is.list(value)) lapply(value, from_zero) else from_zero(value)
  }
  c(argument_of_kind(value, name, expression), list(label = label_of(expression)))
}

argument_of_kind <- function(value, name, expression) {
  if (inherits(value, "formula")) value <- as_text(`attributes<-`(value, NULL))
  if (inherits(value, "family")) return(made_by(value$family, list(link = value$link)))
  if (name == "file") return(described_file(value))
  if (is.list(value) && name %in% names(CONTROLS)) return(described_control(value, name))
  if (is.function(value) || name == "functions") return(named_function(value, name))
  if (!is.null(earlier <- origin_of(value))) return(c(list(kind = "result"), earlier))
  if (is.null(value) || is_short(value)) return(list(kind = "literal", value = c(value)))
  if (is_data(value) || (name %in% c(POSITIONS, "seeds") && is.list(value))) {
    return(list(kind = "data", number = data_number(value)))
  }
  if (is.list(value) && !is.object(value)) {
    written <- if (is_call_to(expression, quote(list))) as.list(expression)[-1]
    if (length(written) != length(value)) written <- vector("list", length(value))
    items <- Map(described_argument, value, rep(name, length(value)), written)
    return(list(kind = "list", items = items))
  }
  refuse(
    if (nzchar(name)) paste0("`", name, "`") else "An argument",
    " is of class ", quoted(class(value)[1]),
    ", and is not the unchanged result of a call that pycaretfolds mirrors."
  )
}

# Whether it reads well written out, as a few steps or round numbers do.
is_short <- function(value) {
  is_vector <- is.atomic(value) && !is.object(value) && is.null(dim(value))
  if (!is_vector || length(value) > LONGEST_LITERAL) return(FALSE)
  is_numbers <- is.double(value) && is.null(names(value))
  !is_numbers || sum(nchar(value), na.rm = TRUE) <= 4 * LONGEST_LITERAL
}

is_data <- function(value) is.data.frame(value) || is.atomic(value)

made_by <- function(maker, values) {
  list(kind = "made", name = maker, items = Map(described_argument, values, names(values)))
}

# Only the settings that differ from caret's defaults, as one would write them.
described_control <- function(control, name) {
  maker <- CONTROLS[[name]]
  usual <- getExportedValue("caret", maker)(method = control$method)
  is_usual <- vapply(names(control), function(one) identical(control[[one]], usual[[one]]), NA)
  changed <- control[!is_usual | names(control) == "method"]
  made_by(maker, changed)
}

named_function <- function(value, name) {
  for (package in intersect(c("caret", "stats", "base", "randomForest"), loadedNamespaces())) {
    namespace <- asNamespace(package)
    for (known in intersect(settings$values, names(namespace))) {
      if (identical(value, namespace[[known]])) return(list(kind = "function", name = known))
    }
  }
  caret <- if (name == "functions") grep("Funcs$", getNamespaceExports("caret"), value = TRUE)
  for (known in caret) {
    is_it <- identical(value, getExportedValue("caret", known))
    if (is_it) refuse("pycaretfolds does not have caret::", known, ".")
  }
  own <- Filter(function(one) identical(value, globalenv()[[one]]), ls(globalenv()))
  refuse(
    "`", name, "` is written in R", if (length(own)) paste0(", as ", quoted(own[1])),
    ". Port it by hand, and check the call with verify."
  )
}

described_file <- function(path) {
  if (!is.character(path) || !file_test("-f", path)) refuse("`file` does not name a file on disk.")
  list(kind = "file", path = path, number = data_number(readBin(path, "raw", file.size(path))))
}
