# Recording a call that has ended. R/ describes its result, as it does for the twins.

# By address: the call that made each model. To hold a model also keeps its address from reuse.
origins <- utils::hashtab("address")
# The number of calls so far, and the latest models, newest first.
history <- list2env(list(count = 0L, models = list()))
MOST_MODELS_SEARCHED <- 50

is_model <- function(value) {
  is.object(value) && !inherits(value, c("data.frame", "factor", "table", "formula"))
}

origin_of <- function(value) {
  if (!is_model(value)) return(NULL)
  found <- gethash(origins, value)
  if (!is.null(found)) return(found)
  # A model that the script has saved and read back has another address, and other environments.
  contents <- function(model) if (isS4(model)) lapply(attributes(model), plain) else plain(model)
  is_copy <- function(model) {
    identical(class(model), class(value)) && identical(contents(model), contents(value))
  }
  original <- Find(is_copy, history$models)
  if (!is.null(original)) sethash(origins, value, gethash(origins, original))
  gethash(origins, value)
}

remember <- function(value, number) {
  if (!is_model(value)) return()
  if (is.null(gethash(origins, value))) sethash(origins, value, list(call = number))
  history$models <- c(list(value), head(history$models, MOST_MODELS_SEARCHED - 1))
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
  if (Sys.getpid() == state$process) number <- history$count <- history$count + 1L
  remember(outcome[[1]], number)
  send(c(list(call = number, name = watched$name), watched$place[c("file", "line")], found))
}

# These steer the picture that pROC's roc or gbm's summary draws on the side, and change no number.
DRAWING_ARGUMENTS <- paste0(
  "^(plot|add|main|[xy](lab|lim)|l(wd|ty|as)|asp|legacy[.]axes)$|",
  "^(col|cex|grid|identity|print|(max[.])?auc[.]polygon)([.]|$)"
)

# NULL for a call such as summary(iris), which has nothing to do with a model.
details_of <- function(watched, outcome) {
  if (watched$role == "lacking") return(list(lacking = watched$package))
  if (is.null(outcome)) refuse("R stopped in this call, so it has no result.")
  if (inherits(outcome[[1]], "mlm")) refuse("pycaretfolds fits one outcome at a time.")
  if (inherits(outcome[[1]], "summaryDefault")) return(NULL) # it only lists an object's parts
  given <- matched_arguments(watched)
  is_drawing <- watched$name %in% c("roc", "summary") & grepl(DRAWING_ARGUMENTS, names(given))
  given <- structure(given[!is_drawing], leads = attr(given, "leads"))
  values <- evaluated_arguments(watched, given)
  if (watched$name %in% settings$for_models && !is_modelled(values[[1]])) return(NULL)
  if (Sys.getpid() != state$process) refuse("It ran in a forked worker. Run the loop in sequence.")
  moments <- c("before", "after", "arguments_began", "arguments_ended")
  streams <- mget(moments, watched, ifnotfound = list(NULL))
  c(
    described_arguments(watched, given, values),
    list(
      draws_picture = any(is_drawing),
      is_model = is_model(outcome[[1]]), leads = attr(given, "leads"), collation = own_collation(),
      streams = lapply(Filter(length, streams), data_number),
      result = plain(described_result(watched, outcome[[1]], values))
    )
  )
}

is_modelled <- function(value) is_model(value) && !is.atomic(value) && !inherits(value, "POSIXlt")

# Run a twin's R code, which would call the function again, with the script's result in its place.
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
    found <- answering(name, result, applied(stand_in, values))
    only_prints <- is.list(found) && identical(found[["printout"]], "") # as rpart's summary does
    return(if (only_prints) applied(stand_in, values) else found)
  }
  spec <- if (name %in% names(settings$direct)) settings$direct[[name]] else spec_of(result)
  if (name == "knn" && !is.null(attr(result, "prob"))) {
    return(list(pred = c(result), prob = attr(result, "prob")))
  }
  if (name == "findLinearCombos") result$remove <- as.integer(result$remove) # NULL if none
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
  confusionMatrix = function(found, ...) found[c("table", "overall", "byClass", "positive")],
  diff.resamples = function(found, ...) {
    tests <- unlist(found$statistics, FALSE, FALSE)
    parts <- list(estimate = "estimate", p.value = "p.value")
    statistics <- lapply(parts, function(part) vapply(tests, function(test) test[[part]][[1]], 0))
    list(difs = lapply(found$difs, unname), statistics = statistics)
  },
  summary.diff.resamples = function(found, ...) list(printout = printed_in_full(found)),
  roc = function(curve, ...) curve[setdiff(names(curve), c("response", "predictor"))],
  rsplit = function(split, ...) list(train = list(split$in_id)),
  rset = function(splits, ...) list(train = rsample::rsample2caret(splits)$index)
)
