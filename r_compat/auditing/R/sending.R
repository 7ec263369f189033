# What goes to Python: messages of plain data, each after its length.

# The file is opened each time, as a script may close every connection.
send <- function(message) {
  # Version 3 names R's encoding. In the C locale that is ASCII, though the text is mostly UTF-8.
  bytes <- serialize(message, NULL, version = if (Sys.getlocale("LC_CTYPE") == "C") 2 else 3)
  file <- file(settings$log, "ab")
  on.exit(close(file))
  writeBin(c(writeBin(as.double(length(bytes)), raw(), endian = "big"), bytes), file)
}

# The values that were sent last, so that a loop does not send its table on every turn.
recent <- list2env(list(values = list(), numbers = integer(), count = 0L))
MOST_RECENT <- 24

data_number <- function(value) {
  is_same <- function(known) identical(known, value, num.eq = FALSE)
  at <- Position(is_same, recent$values, nomatch = 0L)
  if (at) {
    number <- recent$numbers[at]
  } else {
    plain <- plain_data(value)
    number <- recent$count <- recent$count + 1L
    send(list(number = number, data = plain))
  }
  others <- setdiff(seq_len(min(length(recent$values), MOST_RECENT)), at)
  recent$values <- c(list(value), recent$values[others])
  recent$numbers <- c(number, recent$numbers[others])
  number
}

plain_data <- function(value) {
  if (is.matrix(value) && !is.table(value) && !is.null(colnames(value))) {
    if (anyDuplicated(rownames(value))) rownames(value) <- NULL
    value <- as.data.frame(value)
  }
  if (is.data.frame(value)) {
    for (column in names(Filter(function(one) !is.null(attr(one, "contrasts")), unclass(value)))) {
      refuse("The column ", quoted(column), " has contrasts of its own, which pycaretfolds lacks.")
    }
  }
  plain(value)
}

KEPT_ATTRIBUTES <- c("names", "dim", "dimnames", "levels", "class", "tzone", "units", "row.names")

# Just the vectors and lists in a value: no function, environment or call leaves R.
plain <- function(value) {
  if (is.complex(value)) refuse("pycaretfolds takes no complex numbers.")
  if (is.atomic(value) && is.null(attributes(value))) return(value)
  if (inherits(value, "Matrix")) value <- as.matrix(value)
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is.null(value) || !(is.atomic(value) || is.list(value))) return(NULL)
  kept <- attributes(value)
  kept <- kept[names(kept) %in% KEPT_ATTRIBUTES]
  if (is.data.frame(value)) kept$row.names <- .row_names_info(value, 0L)
  if (is.list(value)) value <- lapply(unclass(value), plain)
  attributes(value) <- kept
  value
}
