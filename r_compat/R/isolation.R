# The embedded R may be the user's too. Each call sets their options, workspace and search path
# aside, and puts them back.

# R's defaults for the options that can change a result, a printout or how a call ends.
DEFAULT_OPTIONS <- list(
  contrasts = c(unordered = "contr.treatment", ordered = "contr.poly"), na.action = "na.omit",
  matprod = "default", ts.eps = 1e-5, expressions = 5000, encoding = "native.enc",
  digits = 7, digits.secs = NULL, scipen = 0, OutDec = ".", width = 80, max.print = 99999,
  show.signif.stars = TRUE, show.coef.Pvalues = TRUE, show.nls.convergence = TRUE,
  useFancyQuotes = TRUE, keep.source = FALSE, verbose = FALSE,
  warn = 0, warning.expression = NULL, warning.length = 1000, error = NULL, check.bounds = FALSE,
  warnPartialMatchArgs = FALSE, warnPartialMatchAttr = FALSE, warnPartialMatchDollar = FALSE,
  conflicts.policy = NULL
)
# What library(caret) leaves on a new session's search path. Later ones mask earlier ones.
USUAL_PACKAGES <- c(
  "methods", "utils", "grDevices", "graphics", "stats", "ggplot2", "lattice", "caret"
)
BASE_NAMES <- ls(baseenv())

# Their exports. The functions in R/ see only these and base R's.
usual_names <- parent.env(environment())
# The search path on which those are sure to be found, if R was started for us.
own_search_path <- NULL

start_up <- function() {
  suppressWarnings(for (package in USUAL_PACKAGES) {
    exported <- grep("^[^.]", getNamespaceExports(package), value = TRUE)
    share(exported, asNamespace(package), usual_names)
  })
  NULL
}

attach_caret <- function() {
  suppressWarnings(suppressPackageStartupMessages(library(caret)))
  own_search_path <<- search()
  NULL
}

# caret's code for each method looks its functions up in the workspace, then on the search path.
isolate <- function() {
  before <- list(options = options(DEFAULT_OPTIONS), attached = attached(), hidden = hide_masks())
  if (!identical(search(), own_search_path)) attach_usual_names()
  before
}

attached <- function() lapply(seq_along(search()), as.environment)

position_of <- function(scope, scopes) Position(function(one) identical(one, scope), scopes)

attach_usual_names <- function() {
  others <- setdiff(search(), c(".GlobalEnv", paste0("package:", c("base", USUAL_PACKAGES))))
  masked <- intersect(unlist(lapply(others, function(name) ls(name = as.environment(name), sorted = FALSE))), BASE_NAMES)
  front <- attach(NULL, name = "r_compat", warn.conflicts = FALSE)
  share(masked, baseenv(), front)
  share(names(usual_names), usual_names, front)
}

# Unlike get and assign, this leaves a promise unevaluated. importIntoEnv wants a namespace.
share <- function(names, from, to) {
  names <- as.character(names)
  .Internal(importIntoEnv(to, names, from, names))
}

restore <- function(before) {
  on.exit({
    for (put_back in before$hidden) put_back()
    options(before$options)
  })
  # Not by name: a call inside a call attaches a second "r_compat".
  for (scope in attached()) {
    if (is.na(position_of(scope, before$attached))) {
      suppressWarnings(detach(pos = position_of(scope, attached()), force = TRUE))
    }
  }
  NULL
}

# Hide what has a usual name, such as lm, or could be a method of one, such as predict.lm.
hide_masks <- function() {
  defined <- ls(globalenv(), sorted = FALSE)
  if (!length(defined)) return(NULL)
  usual <- c(names(usual_names), BASE_NAMES)
  lapply(defined[defined %in% usual | sub("[.].*", "", defined) %in% usual], hide)
}

# Take a name out of the workspace, and return the function that puts it back as it was.
hide <- function(name) {
  workspace <- globalenv()
  is_active <- bindingIsActive(name, workspace)
  is_locked <- bindingIsLocked(name, workspace)
  held <- new.env()
  if (is_active) {
    held$getter <- activeBindingFunction(name, workspace)
  } else {
    share(name, workspace, held)
  }
  rm(list = name, envir = workspace)
  function() {
    if (is_active) {
      makeActiveBinding(name, held$getter, workspace)
    } else {
      share(name, held, workspace)
    }
    if (is_locked) lockBinding(name, workspace)
  }
}
