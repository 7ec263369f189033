# Where each call is written. Source references would change how functions and calls print, so the
# script is parsed a second time, and a running call is recognised by its text.

# By call: the `places` where it is written, and how many `turns` it has had.
written <- utils::hashtab()
# By file: a function that gives the number of the top-level expression which is running.
progress <- new.env()
# By file: the first and last lines of each top-level expression.
top_lines <- new.env()

index_file <- function(path, label, running) {
  is_new <- is.null(progress[[label]])
  progress[[label]] <- running
  if (!is_new) return()
  tokens <- tokens_of(sub("^\xef\xbb\xbf", "", readLines(path, warn = FALSE), useBytes = TRUE))
  if (!NROW(tokens)) return()
  parents <- integer()
  parents[tokens$id] <- tokens$parent
  children <- split(seq_len(nrow(tokens)), tokens$parent)
  parts <- function(id) children[[as.character(id)]]
  code <- function(id) str2lang(getParseText(tokens, id))
  tops <- tokens$id[tokens$parent == 0 & !tokens$terminal]
  top_lines[[label]] <- tokens[match(tops, tokens$id), c("line1", "line2")]
  functions <- tokens$parent[tokens$token %in% c("FUNCTION", "'\\\\'")]
  bodies <- list()
  bodies[functions] <- lapply(functions, function(id) code(id)[3])

  add <- function(call, id) {
    line <- tokens$line1[parts(id)[1]]
    body <- NULL
    while (parents[id] > 0) {
      id <- parents[id]
      if (is.null(body) && id %in% functions) body <- bodies[[id]]
    }
    entry <- gethash(written, call, list2env(list(turns = 0)))
    place <- list(file = label, line = line, top = match(id, tops), body = body)
    entry$places <- c(entry$places, list(place))
    sethash(written, call, entry)
  }

  for (id in tokens$parent[tokens$token == "'('"]) {
    if (tokens$token[parts(id)[1]] != "expr") next # if, for, function or brackets
    around <- parts(parents[id])
    pipe <- if (length(around) == 3 && tokens$id[around[3]] == id) tokens$text[around[2]] else ""
    call <- unless_it_fails(code(if (pipe == "|>") parents[id] else id))
    if (!is.null(call)) add(if (pipe %in% MAGRITTR_PIPES) with_dot(call) else call, id)
  }
  for (id in tokens$parent[tokens$text %in% MAGRITTR_PIPES]) {
    id <- tokens$id[parts(id)[3]]
    if (!"'('" %in% tokens$token[parts(id)]) add(as.call(list(code(id), quote(.))), id)
  }
}

MAGRITTR_PIPES <- c("%>%", "%T>%", "%<>%", "%!>%")

with_dot <- function(call) {
  parts <- as.list(call)
  if (any(vapply(parts[-1], identical, NA, quote(.)))) call else as.call(append(parts, quote(.), 1))
}

# Rscript runs what comes before a syntax error.
tokens_of <- function(lines) {
  previous <- options(keep.parse.data = TRUE)
  on.exit(options(previous))
  lines <- iconv(lines, "", "", sub = "?")
  for (count in rev(seq_along(lines))) {
    parsed <- unless_it_fails(parse(text = lines[seq_len(count)], keep.source = TRUE))
    if (!is.null(parsed)) return(getParseData(parsed))
  }
}

is_running <- function(place) {
  if (is.null(place$body)) return(identical(progress[[place$file]](), place$top))
  for (number in rev(seq_len(sys.nframe()))) {
    if (identical(body(sys.function(number)), place$body[[1]])) return(TRUE)
  }
  FALSE
}

# Where a call is written, or NULL. Equal calls in one function or top-level expression take turns.
place_of <- function(call, must_be_running) {
  attr(call, "srcref") <- NULL
  entry <- gethash(written, call)
  places <- entry$places
  if (length(places) > 1 || must_be_running) {
    running <- Filter(is_running, places)
    if (length(running) || must_be_running) places <- running
  }
  if (length(places) < 2) return(if (length(places)) places[[1]])
  entry$turns <- entry$turns + 1
  places[[(entry$turns - 1) %% length(places) + 1]]
}

# For a call that is not written out, such as sapply's: the line of the expression that is running.
place_of_top <- function() {
  lines <- list()
  maphash(written, function(call, entry) {
    for (place in entry$places) {
      if (is.null(place$body) && is_running(place)) lines[[length(lines) + 1]] <<- place
    }
  })
  if (length(lines)) lines[[which.min(vapply(lines, `[[`, 0L, "line"))]]
}
