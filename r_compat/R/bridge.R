# What session.py and values.py need on R's side.

start_up <- function() {
  # Outside a UTF-8 locale, R rewrites non-Latin column names as <U+...>.
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  tryCatch({
    suppressWarnings(suppressPackageStartupMessages(library(caret)))
    character()
  }, error = conditionMessage)
}

# Every call goes through here, so that conditions come back as values.
guarded <- function(what, arguments) {
  outcome <- list(value = NULL, error = character(), warnings = character(), interrupted = FALSE)
  tryCatch(
    withCallingHandlers(
      outcome["value"] <- list(do.call(what, arguments, quote = TRUE, envir = environment(guarded))),
      warning = function(condition) {
        outcome$warnings <<- union(outcome$warnings, trimws(conditionMessage(condition)))
        invokeRestart("muffleWarning")
      },
      message = function(condition) invokeRestart("muffleMessage")
    ),
    error = function(condition) outcome$error <<- trimws(conditionMessage(condition)),
    interrupt = function(condition) outcome$interrupted <<- TRUE
  )
  outcome
}

as_table <- function(columns, rows) {
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

as_factor <- function(codes, levels, ordered) {
  structure(codes, levels = as.character(levels), class = c(if (ordered) "ordered", "factor"))
}
