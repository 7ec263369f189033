# Cross-validation by hand, with helpers in another file
source("scripts/helpers/scoring.R")
score
cars <- mtcars

set.seed(2024)
folds <- caret::createFolds(cars$mpg, k = 4)
errors <- sapply(folds, function(held_out) {
  fit <- lm(mpg ~ wt + hp, data = cars[-held_out, ])
  score(fit, cars[held_out, ])
})
round(errors, 3)

# The bootstrap, with draws that need no port in between
slopes <- replicate(5, {
  noise <- rexp(3)
  coef(lm(mpg ~ wt, data = cars[sample(nrow(cars), replace = TRUE), ]))[2]
})
sd(slopes)
coef(lm(mpg ~ wt, data = cars[sample.int(32, 20), ]))

library(caret)
names(createMultiFolds(cars$mpg, k = 3, times = 2))
lengths(createResample(cars$mpg, times = 2))
lengths(groupKFold(cars$carb, k = 3))
createFolds(cars$mpg, k = 3, list = FALSE)
slices <- createTimeSlices(1:20, initialWindow = 12, horizon = 4)
length(slices$train)

set.seed(1)
train(mpg ~ wt + hp, cars, "lm",
      trControl = trainControl(method = "cv", index = createFolds(cars$mpg, 5, returnTrain = TRUE)))
heavy <- train(mpg ~ wt, data = cars, method = "lm", weights = hp, subset = cyl > 4,
               trControl = trainControl(method = "LOOCV"))
heavy$results
settings <- list(x = cars[, -1], y = cars$mpg, method = "lm", trControl = trainControl(method = "none"))
class(do.call(train, settings))
runif(1)
