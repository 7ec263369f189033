## Practical machine learning: which way was the exercise done?
library(caret)
library(rpart)
suppressPackageStartupMessages(library(randomForest))
data(Vehicle, package = "mlbench")
Vehicle <- Vehicle[1:300, ]
Vehicle$blank <- 0

nzv <- nearZeroVar(Vehicle)
Vehicle <- Vehicle[, -nzv]
tooAlike <- findCorrelation(cor(Vehicle[, -19]), cutoff = .9)
Vehicle <- Vehicle[, -tooAlike]
dim(Vehicle)

set.seed(12345)
inTrain <- createDataPartition(y = Vehicle$Class, p = 0.7, list = F)
training <- Vehicle[inTrain, ]; testing <- Vehicle[-inTrain, ]

pdf(NULL)
featurePlot(x = training[, 1:2], y = training$Class, plot = "box")

# Decision tree
modFitDT <- rpart(Class ~ ., data = training, method = "class", control = rpart.control(cp = 0.02))
printcp(modFitDT)
pruned <- prune(modFitDT, cp = 0.05)
summary(pruned)
predictionsDT <- predict(pruned, testing, type = "class")
confusionMatrix(predictionsDT, testing$Class)

# Random forest
modFitRF <- randomForest(Class ~ ., data = training, ntree = 40, importance = TRUE)
modFitRF
head(importance(modFitRF))
varImp(modFitRF)
cm <- confusionMatrix(predict(modFitRF, newdata = testing), testing$Class)
1 - cm$overall["Accuracy"]

fitControl <- trainControl(method = "cv", number = 3, verboseIter = FALSE)
modelFit <- train(Class ~ ., data = training, method = "rf", trControl = fitControl, ntree = 20,
                  tuneLength = 2, verbose = FALSE)
modelFit$finalModel
newdata <- testing
table(predict(modelFit, newdata))
varImp(modelFit)
modGBM <- train(Class ~ ., data = training, method = "gbm", trControl = fitControl, verbose = FALSE,
                tuneGrid = expand.grid(n.trees = c(10, 20), interaction.depth = 2, shrinkage = .1,
                                       n.minobsinnode = 10))
saveRDS(modGBM, saved <- tempfile(fileext = ".rds"))
modGBM <- readRDS(saved)
print(modGBM)
confusionMatrix(modGBM)
head(predict(modGBM, testing, type = "prob"))
