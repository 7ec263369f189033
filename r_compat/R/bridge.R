# What session.py and values.py need on R's side.

is_utf8 <- function() l10n_info()[["UTF-8"]]

enter_utf8 <- function() {
  previous <- Sys.getlocale("LC_CTYPE")
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!is_utf8()) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  previous
}

leave_utf8 <- function(previous) Sys.setlocale("LC_CTYPE", previous)

applied <- function(what, arguments) {
  do.call(what, arguments, quote = TRUE, envir = environment(applied))
}

# Every call goes through here, so that conditions come back as values.
guarded <- function(what, arguments) {
  outcome <- list(value = NULL, ending = "value", message = character(), warnings = character())
  tryCatch(
    withCallingHandlers(
      outcome["value"] <- list(applied(what, arguments)),
      warning = function(condition) {
        outcome$warnings <<- union(outcome$warnings, trimws(conditionMessage(condition)))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) {
      outcome$ending <<- if (inherits(condition, "refusal")) "refusal" else "error"
      outcome$message <<- trimws(conditionMessage(condition))
    },
    interrupt = function(condition) outcome$ending <<- "interrupt"
  )
  outcome
}

# Stop with what becomes an InputError.
refuse <- function(...) stop(errorCondition(paste0(...), class = "refusal"))

quoted <- function(text) encodeString(text, quote = "'")

# When Python raises, R unwinds as it does for Ctrl-C, which no try() on the way can swallow.
as_callback <- function(number) {
  force(number)
  function(...) {
    answer <- call_python(number, unname(list(...)))
    if (!length(answer)) signalCondition(structure(list(), class = c("interrupt", "condition")))
    answer[[1]]
  }
}

# An environment is not converted, so what it holds stays in R, as an RObject.
kept <- function(value) list2env(list(value = value), parent = emptyenv())

printed <- function(value) trimws(paste(capture.output(print(value)), collapse = "\n"), "right")

as_table <- function(columns, rows) {
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

as_factor <- function(codes, levels, ordered) {
  structure(codes, levels = levels, class = c(if (ordered) "ordered", "factor"))
}
