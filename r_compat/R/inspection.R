# What caret says of a finished model.

predictors_of <- function(fit) {
  # caret's rule for gbm looks for that package's functions on the search path.
  for (package in fit$value$modelInfo$library) library(package, character.only = TRUE)
  as.character(predictors(fit$value))
}

train_performance <- function(fit) getTrainPerf(fit$value)
