# Compare algorithms on the Pima diabetes data
library(mlbench)
library(caret)
data(PimaIndiansDiabetes)
dataset <- PimaIndiansDiabetes[1:200, ]
summary(dataset)

control <- trainControl(method = "repeatedcv", number = 3, repeats = 2)
seed <- 7
metric <- "Accuracy"
fits <- list()
for (algorithm in c("lda", "glm", "rpart", "knn", "svmRadial", "naive_bayes", "pls")) {
  set.seed(seed)
  fits[[algorithm]] <- train(diabetes ~ ., data = dataset, method = algorithm, metric = metric,
                             preProc = c("center", "scale"), trControl = control)
}
results <- resamples(fits)
summary(results)
modelCor(results)
diffs <- diff(results)
summary(diffs)
do.call(rbind, lapply(fits, getTrainPerf))
getTrainPerf(fits$knn)
postResample(predict(fits$lda, dataset), dataset$diabetes)
predictors(fits$rpart)
summary(fits$glm)
coef(fits$glm$finalModel)

scores <- fits$knn$results
scores[best(scores, "Accuracy", maximize = TRUE), "k"]
oneSE(scores, "Accuracy", num = 6, maximize = TRUE)
tolerance(scores, metric = "Accuracy", tol = 2, maximize = TRUE)
