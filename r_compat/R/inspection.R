# What caret says of a finished model.

# caret's code for gbm looks for that package's functions on the search path.
attach_packages <- function(info) for (package in info$library) library(package, character.only = TRUE)

predictors_of <- function(fit) {
  attach_packages(fit$value$modelInfo)
  as.character(predictors(fit$value))
}

train_performance <- function(fit) getTrainPerf(fit$value)
