# Tables as R's own readers find them in a file.

csv_table <- function(...) with_text_row_names(utils::read.csv(...))

# Python has one kind of row name, text, and none where they only count the rows.
with_text_row_names <- function(table) {
  labels <- rownames(table)
  rownames(table) <- if (!identical(labels, as.character(seq_along(labels)))) labels
  table
}

saved_table <- function(path, name, text, nrows) {
  objects <- tryCatch(readRDS(path), error = function(condition) {
    workspace <- new.env()
    mget(load(path, workspace), workspace)
  })
  is_table <- function(object) is.data.frame(object) || is.matrix(object)
  tables <- if (is_table(objects)) list(objects) else Filter(is_table, objects)
  table <- tables[[if (is.null(name)) 1 else name]]
  # A package's own class of table could bring a method that changes it.
  if (is.matrix(table)) table <- as.data.frame(unclass(table)) else class(table) <- "data.frame"
  # What the last two classes mean is known only to their own packages.
  is_plain <- function(column) {
    is_foreign <- inherits(column, c("integer64", "haven_labelled_spss"))
    is_table(column) || (is.atomic(column) && !is_foreign)
  }
  columns <- lapply(Filter(is_plain, as.list(table)), function(column) {
    if (is.factor(column)) levels(column)[is.na(levels(column))] <- "<NA>"
    if (inherits(column, "haven_labelled")) as.vector(unclass(column)) else column
  })
  flat <- data.frame(columns, check.names = FALSE)
  rownames(flat) <- rownames(table)
  text <- intersect(text, names(flat))
  flat[text] <- lapply(flat[text], as.character)
  with_text_row_names(if (is.null(nrows)) flat else utils::head(flat, nrows))
}

# read.table, given the first separator that makes the lines a table.
text_table <- function(path, sep, decimal, encoding, text, na, header, skip, nrows) {
  for (candidate in if (is.null(sep)) c("\t", ";", ",", "|", "") else sep) {
    cells <- tryCatch(
      utils::read.table(
        path, header, candidate, "\"",
        skip = skip, nrows = nrows, fileEncoding = encoding, colClasses = "character",
        na.strings = character(), strip.white = TRUE, comment.char = "", check.names = FALSE
      ),
      error = function(condition) NULL
    )
    if (length(cells) > is.null(sep)) break
  }
  if (!length(cells)) stop("read.table finds no regular table in it", call. = FALSE)
  cells <- cells[rowSums(cells != "") > 0, , drop = FALSE]
  if (length(cells) > 1 && names(cells)[1] == "" && !anyDuplicated(cells[[1]])) {
    rownames(cells) <- cells[[1]]
    cells[[1]] <- NULL
  } else if (!is.character(attr(cells, "row.names"))) {
    rownames(cells) <- NULL
  }
  marks <- if (is.null(decimal)) c(".", if (candidate != ",") ",") else decimal
  cells[] <- Map(typed_column, cells, names(cells) %in% text, list(na), list(marks))
  with_text_row_names(cells)
}

typed_column <- function(cells, is_text, na, marks) {
  if (!is_text) {
    for (mark in marks) {
      values <- utils::type.convert(cells, c("NA", na), as.is = TRUE, dec = mark)
      if (is.numeric(values) || is.logical(values)) return(values)
    }
    present <- !cells %in% c("", "NA", na)
    if (all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}$", cells[present]))) {
      return(as.Date(replace(cells, !present, NA), "%Y-%m-%d"))
    }
  }
  replace(cells, cells %in% na, NA)
}
