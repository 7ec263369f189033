# Ozone in New York: filling the gaps, then comparing models by their residuals
suppressPackageStartupMessages({
  library(caret)
  library(glmnet)
  library(randomForest)
})
air <- transform(airquality, Month = factor(month.abb[Month], month.abb[5:9]), Day = NULL)

set.seed(131)
forest <- randomForest(Ozone ~ ., data = air, ntree = 20, na.action = na.roughfix)
forest
predictors(forest)
predictors(rpart::rpart(Ozone ~ ., air, maxdepth = 2))

filled <- na.roughfix(air)[-(1:3), ]
nzv(filled)
x <- model.matrix(Ozone ~ ., filled)[, -1]
findLinearCombos(x)

ridge <- glmnet(x, filled$Ozone, alpha = 0, lambda = 10^seq(10, -2, length = 100))
head(predict(ridge, s = 4, newx = x))

folds <- trainControl("cv", 3)
line <- train(Ozone ~ ., filled, method = "lm", trControl = folds)
trees <- train(Ozone ~ ., filled, ntree = 10, prox = TRUE, allowParallel = TRUE, trControl = folds)
parts <- train(Ozone ~ ., filled, method = "pls", scale = TRUE, trControl = folds)
predict(list(line = line, trees = trees), filled[1:2, ])
head(fitted(line))
head(residuals(line))
head(residuals(trees))
varImp(line$finalModel)
coef(parts$finalModel)
predict(line$finalModel, as.data.frame(x[1:2, ]), interval = "prediction")

hot <- factor(filled$Temp > 80)
votes <- class::knn(x[-(1:9), 1:2], x[1:9, 1:2], hot[-(1:9)], k = 5, prob = TRUE)
attr(votes, "prob")
e1071::svm(x[, 1:2], hot, decision.values = TRUE)$tot.nSV
e1071::naiveBayes(data.frame(gust = ifelse(filled$Wind > 15, "yes", "")), hot)
