# Labs 6 and 8: the lasso, boosting and forests
suppressPackageStartupMessages({
  library(glmnet)
  library(gbm)
  library(ranger)
})
homes <- MASS::Boston[seq(1, 506, by = 3), ]
x <- model.matrix(medv ~ ., homes)[, -1]
y <- homes$medv
set.seed(1)
train <- sample(1:nrow(x), nrow(x) / 2)

grid <- 10^seq(2, -2, length = 20)
ridge.mod <- glmnet(x[train, ], y[train], alpha = 0, lambda = grid)
dim(coef(ridge.mod))
cv.out <- cv.glmnet(x[train, ], y[train], alpha = 1, nfolds = 5)
bestlam <- cv.out$lambda.min
lasso.pred <- predict(cv.out, s = bestlam, newx = x[-train, ])
mean((lasso.pred - y[-train])^2)
coef(cv.out, s = "lambda.1se")

boost <- gbm(medv ~ ., data = homes[train, ], distribution = "gaussian", n.trees = 50,
             interaction.depth = 2, train.fraction = 0.8, n.minobsinnode = 5)
summary(boost, plotit = FALSE)
trees <- gbm.perf(boost, method = "test", plot.it = FALSE)
relative.influence(boost, n.trees = trees)
mean((predict(boost, newdata = homes[-train, ], n.trees = trees) - y[-train])^2)

forest <- ranger(medv ~ ., data = homes[train, ], num.trees = 30, importance = "impurity",
                 num.threads = 1)
forest
sort(importance(forest))
mean((predict(forest, data = homes[-train, ])$predictions - y[-train])^2)

quick <- caret::trainControl(method = "cv", number = 3)
for (method in c("lasso", "ranger")) {
  print(caret::train(medv ~ lstat + rm + nox, homes[train, ], method = method, trControl = quick,
                     tuneLength = 2)$bestTune)
}
