# caret wants classes as factors with one set of levels. Python's callers may give plain vectors.

as_classes <- function(pred, obs, levels = NULL) {
  if (is.null(levels) && is.factor(pred) && is.factor(obs)) return(list(pred = pred, obs = obs))
  if (is.null(levels)) {
    model <- if (is.factor(obs)) obs else if (is.factor(pred)) pred else factor(c(pred, obs))
    levels <- levels(model)
  }
  lapply(list(pred = pred, obs = obs), function(values) {
    coded <- factor(values, levels)
    if (any(is.na(coded) & !is.na(values))) {
      refuse("The predicted and observed classes must have the same levels. Recode one of them.")
    }
    coded
  })
}

as_scored <- function(pred, obs, levels = NULL) {
  if (is.null(levels) && is.numeric(obs) && (is.numeric(pred) || is.logical(pred))) {
    return(list(pred = as.numeric(pred), obs = obs))
  }
  as_classes(pred, obs, levels)
}

post_resample <- function(pred, obs) with(as_scored(pred, obs), postResample(pred, obs))

summarised <- function(summary, data, lev) {
  if (!all(c("pred", "obs") %in% names(data))) {
    refuse("`data` must have the columns 'pred' and 'obs'.")
  }
  data[c("pred", "obs")] <- if (summary == "defaultSummary") {
    as_scored(data$pred, data$obs)
  } else {
    as_classes(data$pred, data$obs, lev)
  }
  match.fun(summary)(data, levels(data$obs))
}

confusion_of_classes <- function(pred, obs, positive, prevalence, mode) {
  classes <- as_classes(pred, obs)
  described_confusion(confusionMatrix(
    classes$pred, classes$obs, spelt(positive), prevalence = unlist(prevalence), mode = mode
  ))
}

confusion_of_counts <- function(counts, classes, positive, prevalence, mode) {
  dimnames(counts) <- if (length(classes)) list(classes, classes)
  described_confusion(confusionMatrix(as.table(counts), spelt(positive), unlist(prevalence), mode))
}

spelt <- function(label) if (!is.null(label)) as.character(label)

described_confusion <- function(found) {
  c(list(table = as_cells(unclass(found$table))), found[c("overall", "byClass", "positive")])
}
