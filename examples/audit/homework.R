# Which model predicts fuel use best?
suppressMessages(library(caret))

set.seed(107)
rows <- createDataPartition(mtcars$mpg, p = 0.75, list = FALSE)
training <- mtcars[rows, ]
testing <- mtcars[-rows, ]

control <- trainControl(method = "cv", number = 5)
fit <- train(mpg ~ wt + hp, data = training, method = "knn", trControl = control)
guess <- predict(fit, testing)
postResample(guess, testing$mpg)

for (degree in 1:3) {
  curve <- lm(mpg ~ poly(hp, degree), data = training)
}
smooth <- loess(mpg ~ hp, data = training)
