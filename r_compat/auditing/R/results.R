# Recording a call that has ended. R/ describes its result, as it does for the twins.

# By address: the call that made each model. To hold a model also keeps its address from reuse.
origins <- utils::hashtab("address")
state_of_calls <- list2env(list(count = 0L))

is_model <- function(value) is.object(value) && !is.data.frame(value) && !inherits(value, c("factor", "table", "formula"))

origin_of <- function(value) if (is_model(value)) gethash(origins, value)

remember <- function(value, number) {
  if (!is_model(value)) return()
  if (is.null(gethash(origins, value))) sethash(origins, value, list(call = number))
  if (inherits(value, c("train", "rfe", "cv.glmnet"))) {
    for (part in names(Filter(is_model, unclass(value)))) {
      sethash(origins, value[[part]], list(call = number, part = part))
    }
  }
}

# `outcome` is a list of the result, or NULL if the call did not return.
record <- function(watched, outcome) {
  watched$options <- options("contrasts", "na.action")
  found <- quietly(details_of(watched, outcome))
  if (is.null(found)) return()
  if (inherits(found, "error")) {
    start <- if (!inherits(found, "refusal")) "The call could not be recorded: "
    found <- list(unsupported = paste0(start, conditionMessage(found)))
  }
  number <- 0L # a forked worker cannot share the count
  if (Sys.getpid() == state$process) number <- state_of_calls$count <- state_of_calls$count + 1L
  remember(outcome[[1]], number)
  send(c(list(call = number, name = watched$name), watched$place[c("file", "line")], found))
}

# NULL for a call such as summary(iris), which has nothing to do with a model.
details_of <- function(watched, outcome) {
  if (watched$role == "lacking") return(list(lacking = watched$package))
  if (is.null(outcome)) refuse("R stopped in this call, so it has no result.")
  given <- matched_arguments(watched)
  values <- evaluated_arguments(watched, given)
  if (watched$name %in% settings$for_models && !is_modelled(values[[1]])) return(NULL)
  if (Sys.getpid() != state$process) refuse("It ran in a forked worker. Run the loop in sequence.")
  streams <- mget(c("before", "after", "arguments_began", "arguments_ended"), watched, ifnotfound = list(NULL))
  c(
    described_arguments(watched, given, values),
    list(
      is_model = is_model(outcome[[1]]), leads = attr(given, "leads"), collation = own_collation(),
      streams = lapply(Filter(length, streams), data_number),
      result = plain(described_result(watched, outcome[[1]], values))
    )
  )
}

is_modelled <- function(value) is_model(value) && !is.atomic(value) && !inherits(value, "POSIXlt")

# Run a twin's R code, which would call the function again, with the script's own result in its place.
answering <- function(name, result, code) {
  state$answer <- list(name = name, result = result)
  on.exit(state$answer <- NULL)
  code
}

taken_answer <- function() {
  on.exit(state$answer <- NULL)
  state$answer$result
}

# R/ attaches packages, and prints models for users to see. Neither is wanted here.
library <- function(...) NULL
printed_in_full <- printed
printed <- function(value) if (state$printing) printed_in_full(value) else ""

spec_of <- function(fit) {
  for (class in intersect(class(fit), names(settings$direct))) return(settings$direct[[class]])
}

described_result <- function(watched, result, values) {
  name <- watched$name
  first <- if (length(values)) values[[1]]
  stand_in <- spec_of(first)$methods[[name]]
  state$printing <- !is.null(stand_in)
  if (!is.null(stand_in)) {
    names(values)[names(values) %in% c(names(values)[1], "newdata", "data")] <- ""
    return(answering(name, result, applied(stand_in, values)))
  }
  spec <- if (name %in% names(settings$direct)) settings$direct[[name]] else spec_of(result)
  if (!is.null(spec)) return(list(parts = applied(spec$parts, list(result))))
  for (class in intersect(class(result), names(DESCRIBERS))) {
    return(answering(name, result, DESCRIBERS[[class]](result, watched)))
  }
  result
}

# By R's class. Any other result is compared part by part, under R's names.
DESCRIBERS <- list(
  train = function(fit, watched) {
    rows <- if (!is.null(watched$framed$values$subset)) watched$framed$rows
    if (!is.null(rows) && !is.null(fit$trainingData)) { # caret keeps the whole table
      fit$trainingData <- as.data.frame(fit$trainingData)[rows, , drop = FALSE]
      fit$na.action <- NULL
    }
    described_train(fit, character())
  },
  rfe = function(fit, ...) {
    found <- described_rfe(fit, max(unlist(fit$control[c("index", "indexOut")])))
    found[c("results", "optVariables", "optsize", "metric")]
  },
  lm = function(fit, ...) {
    fit$fitted.values <- unname(fit$fitted.values)
    described_model(fit)
  },
  summary.lm = function(found, ...) described_summary(list()),
  summary.glm = function(found, ...) described_summary(list()),
  preProcess = function(steps, ...) described_steps(steps),
  confusionMatrix = function(found, ...) unclass(found)[c("table", "overall", "byClass", "positive")],
  diff.resamples = function(found, ...) {
    tests <- unlist(found$statistics, FALSE, FALSE)
    parts <- list(estimate = "estimate", p.value = "p.value")
    statistics <- lapply(parts, function(part) vapply(tests, function(test) test[[part]][[1]], 0))
    list(difs = lapply(found$difs, unname), statistics = statistics)
  },
  summary.diff.resamples = function(found, ...) list(printout = printed_in_full(found)),
  roc = function(curve, ...) curve[setdiff(names(curve), c("response", "predictor"))],
  rsplit = function(split, ...) list(train = list(split$in_id), test = list(rsample::complement(split))),
  rset = function(splits, ...) setNames(rsample::rsample2caret(splits), c("train", "test"))
)

KEPT_ATTRIBUTES <- c("names", "dim", "dimnames", "levels", "class", "tzone", "units", "row.names")

# Just the vectors and lists in a value: no function, environment or call leaves R.
plain <- function(value) {
  if (is.complex(value)) refuse("pycaretfolds takes no complex numbers.")
  if (is.atomic(value) && !is.character(value) && is.null(attributes(value))) return(value)
  if (inherits(value, "Matrix")) value <- as.matrix(value)
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is.null(value) || !(is.atomic(value) || is.list(value))) return(NULL)
  if (is.character(value)) value[] <- enc2utf8(value)
  kept <- attributes(value)
  kept <- kept[names(kept) %in% KEPT_ATTRIBUTES]
  if (is.data.frame(value)) kept$row.names <- .row_names_info(value, 0L)
  if (is.list(value)) value <- lapply(unclass(value), plain)
  attributes(value) <- kept
  value
}
