# Making a formula independent of the workspace.

as_text <- function(code) {
  paste(trimws(deparse(code, 500, TRUE, c("keepNA", "digits17"))), collapse = " ")
}

# Replace each variable of a formula for which `replacement` has something.
with_variables <- function(formula, replacement) {
  changed <- function(code) {
    is_part <- is.call(code) && as.character(code[[1]])[1] %in% c("$", "[", "[[")
    if ((is_part || is.name(code)) && nzchar(deparse(code)[1]) && !identical(code, quote(.))) {
      found <- replacement(code)
      return(if (is.null(found)) code else found)
    }
    for (at in if (is.call(code)) seq_along(code)[-1]) {
      if (is.language(code[[at]])) code[[at]] <- changed(code[[at]])
    }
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
  added_as <- function(name, value) {
    while (name %in% names(table) && !identical(table[[name]], value)) name <- paste0(name, "_")
    table[[name]] <<- value
    as.name(name)
  }
  of_columns <- list()
  as_column <- function(code, value) {
    name <- c(rev(label_of(code)), make.names(deparse1(code)))[1]
    if (NCOL(value) == 1) return(added_as(name, drop(value)))
    suffixes <- if (is.null(colnames(value))) seq_len(ncol(value)) else colnames(value)
    in_r <- paste0(deparse1(code), suffixes)
    for (clash in intersect(in_r, c(all.vars(formula), if ("." %in% all.vars(formula)) own))) {
      refuse("R gives the name ", quoted(clash), " to a variable and to a column of a matrix.")
    }
    columns <- Map(added_as, make.names(paste0(name, suffixes)), split(c(value), col(value)))
    bound <- as.call(c(quote(cbind), setNames(columns, suffixes)))
    of_columns[in_r] <<- paste0(deparse1(bound), suffixes)
    bound
  }
  found <- with_constants(formula, own, nrow(table), as_column)
  added <- setdiff(names(table), own)
  sides <- as.list(found$formula)[-1]
  is_plain_response <- length(sides) == 2 && all(added %in% all.vars(sides[[1]]))
  if ("." %in% all.vars(formula) && length(added) && !is_plain_response) {
    spelt_out <- formula(terms(formula, data = table[own], simplify = TRUE))
    found <- with_constants(spelt_out, own, nrow(table), as_column)
  }
  list(formula = found$formula, renames = c(found$renames, of_columns), data = table)
}
