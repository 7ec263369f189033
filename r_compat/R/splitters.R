# Sets of rows cross end to end. Where each is most of the table, the rest crosses instead, so
# that leave-one-out is not n^2 numbers.

other_rows <- function(rows, n) which(tabulate(rows, n) == 0)

packed <- function(sets, n) {
  inverted <- sum(as.numeric(lengths(sets))) > length(sets) * n / 2 &&
    !any(vapply(sets, is.unsorted, NA, strictly = TRUE))
  listed <- if (inverted) lapply(sets, other_rows, n) else sets
  list(
    names = as.character(names(sets)), rows = as.integer(unlist(listed, use.names = FALSE)),
    sizes = lengths(listed, FALSE), inverted = inverted
  )
}

# Return a function that gives set number i.
set_reader <- function(sets, n) {
  starts <- cumsum(c(0, sets$sizes))
  function(i) {
    rows <- sets$rows[starts[i] + seq_len(sets$sizes[i])]
    if (sets$inverted) other_rows(rows, n) else rows
  }
}

unpacked <- function(sets, n) {
  if (is.null(sets)) return(NULL)
  setNames(lapply(seq_along(sets$sizes), set_reader(sets, n)), if (length(sets$names)) sets$names)
}

# Call one of caret's splitters, whose first argument has a value per row.
split_rows <- function(splitter, y, ...) {
  found <- match.fun(splitter)(y, ...)
  if (is.list(found)) packed(found, length(y)) else unname(found)
}

time_slices <- function(y, ...) lapply(createTimeSlices(y, ...), packed, length(y))

fold_names <- function(count) sprintf("Fold%0*d", nchar(count), seq_len(count))

folds_by_number <- function(numbers) {
  if (anyNA(numbers)) refuse("`folds` must have no missing values. Give every row a fold.")
  sets <- split(seq_along(numbers), numbers, drop = TRUE)
  packed(setNames(sets, fold_names(length(sets))), length(numbers))
}

# Only row numbers are sampled, so that the caller's columns keep their Python types. A predictor
# named y goes along, because caret balances on it by mistake.
balanced_rows <- function(sampler, classes, y) {
  if (!is.factor(classes) && !is.character(classes) && !is.logical(classes)) {
    refuse("`y` must hold classes, but it holds numbers or dates. Use .astype(\"category\").")
  }
  x <- data.frame(row = seq_along(classes))
  x$y <- y
  match.fun(sampler)(x, as.factor(classes))[c("row", "Class")]
}
