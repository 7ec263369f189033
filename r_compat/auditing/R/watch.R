# Noticing the script's calls. A wrapper would change what a function sees of its call and its
# caller, so the function itself gains a first statement, in its own namespace.

state <- list2env(list(
  active = list(), # the script's calls that have begun and not ended, innermost last
  paused = FALSE, # while the audit's own code runs
  answer = NULL, # see answering()
  finished = 0L, # top-level expressions
  process = Sys.getpid()
))

# Their functions call what they are handed, on the script's behalf.
RELAYS <- c(
  "base", "compiler", "dplyr", "foreach", "magrittr", "parallel", "plyr", "purrr", "rlang"
)

start_watching <- function() {
  for (package in c("methods", "utils", "stats")) share_exports(package)
  setHook(packageEvent("caret", "onLoad"), function(package, ...) share_exports(package))
  for (package in unique(c(settings$homes, names(settings$lacking), names(settings$drawing)))) {
    if (isNamespaceLoaded(package)) watch_package(package)
    setHook(packageEvent(package, "onLoad"), function(package, ...) watch_package(package))
  }
  replace_function("source", "base", function(original) begun_with(original, list(sourcing)))
  replace_function("model.frame.default", "stats", function(original) {
    begun_with(original, list(framing))
  })
  quietly(index_file(settings$script, settings$script, function() state$finished + 1L))
  run_users_profile()
  addTaskCallback(function(...) {
    state$finished <- state$finished + 1L
    TRUE
  })
  send(list(started = paste("R", getRversion())))
}

share_exports <- function(package) {
  exported <- grep("^[^.]", getNamespaceExports(package), value = TRUE)
  share(exported, asNamespace(package), usual_names)
}

run_users_profile <- function() {
  files <- if (length(settings$profile)) settings$profile else c(".Rprofile", "~/.Rprofile")
  state$paused <- TRUE
  for (file in head(files[file.exists(files)], 1)) source(file, print.eval = TRUE)
  state$paused <- FALSE
}

watch_package <- function(package) {
  namespace <- asNamespace(package)
  own <- intersect(getNamespaceExports(package), names(namespace))
  roles <- c(
    named_as("lacking", settings$lacking[[package]]),
    named_as("drawing", settings$drawing[[package]]),
    if (package %in% settings$homes) named_as("mirrored", c(settings$mirrored, names(settings$synonyms)))
  )
  roles <- roles[!duplicated(names(roles), fromLast = TRUE) & names(roles) %in% own]
  watch <- function(name, known_as, role) {
    hook <- list(entered, list(name = known_as, own = name, package = package, role = role))
    replace_function(name, package, function(original) begun_with(original, hook))
  }
  for (name in names(roles)) watch(name, c(settings$synonyms[[name]], name)[1], roles[[name]])
  if (package %in% setdiff(settings$homes, "base")) { # scripts call predict.lm and the like too
    methods <- getNamespaceInfo(package, "S3methods")
    for (row in which(methods[, 1] %in% settings$mirrored & methods[, 3] %in% names(namespace))) {
      name <- methods[[row, 3]]
      if (!name %in% names(roles)) watch(name, methods[[row, 1]], "mirrored")
    }
  }
}

named_as <- function(role, names) structure(rep(role, length(names)), names = names)

# The change is made on first use, as most of these functions are never loaded.
replace_function <- function(name, package, changed) {
  namespace <- asNamespace(package)
  held <- new.env()
  share(name, namespace, held)
  is_locked <- bindingIsLocked(name, namespace)
  unlockBinding(name, namespace)
  delayedAssign(name, changed(held[[name]]), assign.env = namespace)
  if (is_locked) lockBinding(name, namespace)
  methods <- namespace$.__S3MethodsTable__.
  if (package != "base" && exists(name, methods, inherits = FALSE)) share(name, namespace, methods)
}

# `hook` is the parts of a call. If it gives TRUE, the function returns state$answer at once.
begun_with <- function(original, hook) {
  if (typeof(original) != "closure") return(original)
  # With its byte code inside, the function is as fast as before and too short to be compiled again.
  # But R tells a generic by reading its code.
  is_read <- any(c("UseMethod", "standardGeneric", "on.exit") %in% all.names(body(original)))
  code <- call(
    "{",
    call("if", as.call(hook), call("return", as.call(list(taken_answer)))),
    if (is_read) keeping_our_exit(body(original)) else .Internal(bodyCode(original))
  )
  changed <- as.function(c(formals(original), list(code)), environment(original))
  attributes(changed) <- attributes(original)[names(attributes(original)) != "srcref"]
  if (isS4(original)) asS4(changed) else changed
}

# A function's own on.exit replaces ours.
keeping_our_exit <- function(code) {
  if (!is.call(code) || !"on.exit" %in% all.names(code)) return(code)
  if (is_call_to(code, quote(on.exit))) return(call("{", code, as.call(list(await_again))))
  as.call(lapply(code, keeping_our_exit))
}

await_exit <- function(frame, handler) do.call(on.exit, list(as.call(handler), TRUE), envir = frame)

await_again <- function() {
  watched <- innermost()
  if (identical(watched$frame, parent.frame())) await_exit(watched$frame, list(left, watched))
}

innermost <- function() if (length(state$active)) state$active[[length(state$active)]]

entered <- function(known) {
  if (state$paused) return(identical(state$answer$name, known$name))
  frame <- parent.frame()
  number <- sys.parent()
  if (known$own != known$name && !is.null(frame$.Generic)) { # its generic has been seen
    # An S4 generic, such as kernlab's predict, stands some frames below the method.
    is_watched <- identical(innermost()$number, number - 1L) ||
      identical(as.list(innermost()$call)[-1], as.list(sys.call(number))[-1])
    if (is_watched) shield(frame, promises_of(frame, sys.function(number)), known$package)
    return(FALSE)
  }
  caller <- parent.frame(2)
  place <- scripts_place(known$own, number, caller)
  if (is.null(place)) return(FALSE)
  watched <- list2env(c(known, list(
    place = place, frame = frame, number = number, caller = caller, call = sys.call(number),
    before = own_stream_if_drawn(), promises = promises_of(frame, sys.function(number))
  )))
  shield(frame, watched$promises, known$package)
  state$active <- c(state$active, watched)
  await_exit(frame, list(left, watched))
  FALSE
}

own_stream_if_drawn <- function() {
  if (is.null(globalenv()$.Random.seed)) quietly(sample.int(1, 0)) # R seeds itself, as for any draw
  globalenv()$.Random.seed
}

is_users <- function(scope) identical(topenv(scope, NULL), globalenv())

# Where the script makes the call in frame `number`, or NULL if a package makes it for itself.
# Packages evaluate calls in the workspace too: caret's methods, update, step and cv.glm all do.
scripts_place <- function(name, number, caller) {
  call <- sys.call(number)
  outer <- innermost()
  if (is_users(caller)) {
    for (watched in state$active) if (identical(watched$call, call)) return(NULL)
    place <- place_of(call, must_be_running = !is.null(outer))
    if (!is.null(place)) return(place)
  } else if (!is.name(call[[1]]) || !as.character(call[[1]]) %in% HANDED_OVER) {
    return(NULL)
  }
  relayed_place(number, if (is.null(outer)) 0 else outer$number)
}

# What sapply, Map, purrr and plyr call the function that they are handed.
HANDED_OVER <- c("FUN", "f", ".f", ".fun", "fn")

# Look down the stack, through nothing but relays, for a call that is written in the script.
relayed_place <- function(number, floor) {
  for (below in rev(seq_len(number - 1))) {
    if (below <= floor) return(NULL)
    scope <- environment(sys.function(below))
    home <- if (is.null(scope)) "base" else environmentName(topenv(scope, NULL))
    if (!home %in% c("R_GlobalEnv", RELAYS)) return(NULL)
    place <- place_of(sys.call(below), must_be_running = TRUE)
    if (!is.null(place)) return(place)
  }
  place <- place_of_top()
  if (is.null(place)) list(file = settings$script) else place
}

left <- function(watched) {
  if (!identical(innermost(), watched)) return()
  state$active[[length(state$active)]] <- NULL
  outcome <- list(returnValue(watched))
  watched$after <- globalenv()$.Random.seed
  outer <- innermost()
  if (!is.null(outer) && !identical(watched$before, watched$after)) {
    if (is.null(outer$arguments_began)) outer$arguments_began <- watched$before
    outer$arguments_ended <- watched$after
  }
  if (watched$role != "drawing") record(watched, if (!identical(outcome[[1]], watched)) outcome)
  NULL
}

# Run the audit's own code so that the script cannot tell: no output, draws or conditions.
quietly <- function(code) {
  was_paused <- state$paused
  stream <- globalenv()$.Random.seed
  previous <- options(DEFAULT_OPTIONS)
  state$paused <- TRUE
  sink(nullfile())
  on.exit({
    sink()
    options(previous)
    if (!is.null(stream)) assign(".Random.seed", stream, globalenv())
    state$answer <- NULL
    state$paused <- was_paused
  })
  tryCatch(
    withCallingHandlers(
      code,
      warning = function(condition) tryInvokeRestart("muffleWarning"),
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = identity
  )
}

sourcing <- function() {
  frame <- parent.frame()
  if (!state$paused && !eval(quote(missing(file)), frame) && is.character(path <- frame$file)) {
    is_open <- function() any(vapply(sys.frames(), identical, NA, frame))
    quietly(if (file.exists(path)) index_file(path, path, function() if (is_open()) frame$i))
  }
  FALSE
}

# lm and its kin never evaluate `data`, `subset` or `weights`: they have model.frame evaluate a copy
# of the expression. To evaluate it again might draw other rows, so the values are taken from there.
framing <- function() {
  watched <- innermost()
  if (state$paused || is.null(watched) || !is.null(watched$framed)) return(FALSE)
  frame <- parent.frame()
  promised <- new.env()
  if (!eval(quote(missing(data)), frame)) share("data", frame, promised)
  number <- sys.parent()
  given <- as.list(match.call(sys.function(number), sys.call(number), envir = parent.frame(2)))
  await_exit(frame, list(function() {
    found <- returnValue()
    if (!is.data.frame(found)) return()
    extras <- setNames(frame$extras, frame$extranames)
    values <- c(list(data = promised$data, subset = frame$subset), extras)
    watched$framed <- list(expressions = given, values = values, rows = rownames(found))
  }))
  FALSE
}

note_error <- function(condition) {
  if (Sys.getpid() == state$process) {
    send(list(error = conditionMessage(condition), place = place_of_top()[c("file", "line")]))
    # With options(error =), R goes on from the next line.
    tops <- top_lines[[settings$script]]
    state$finished <- sum(tops$line1 <= tops$line2[state$finished + 1L], na.rm = TRUE)
  }
}
