# Titanic: cleaning, imputing and balancing
library(caret)
passengers <- read.csv("../../examples/data/titanic.csv", stringsAsFactors = TRUE,
                       na.strings = c("", "NA"))
passengers <- passengers[1:250, c("Survived", "Pclass", "Sex", "Age", "SibSp", "Fare")]
passengers$Survived <- factor(passengers$Survived, labels = c("died", "lived"))
colSums(is.na(passengers))

dummies <- dummyVars(Survived ~ ., data = passengers)
x <- data.frame(suppressWarnings(predict(dummies, newdata = passengers)))
findLinearCombos(cbind(1, x[, c("Sex.female", "Sex.male", "Pclass")]))
x$Sex.male <- NULL
steps <- preProcess(x, method = c("medianImpute", "center", "scale"))
steps
x <- predict(steps, x)
lambda <- BoxCoxTrans(passengers$Fare + 1)
head(predict(lambda, passengers$Fare + 1))
filterVarImp(x, passengers$Survived)

set.seed(42)
table(upSample(x, passengers$Survived)$Class)
balanced <- downSample(x = x, y = passengers$Survived, yname = "Survived")

ctrl <- trainControl(method = "cv", number = 3, classProbs = TRUE, summaryFunction = twoClassSummary,
                     savePredictions = "final")
ctrl$sampling <- "down"
y <- passengers$Survived
net <- train(x, y, method = "glmnet", metric = "ROC", trControl = ctrl,
             tuneGrid = expand.grid(.alpha = c(0, 1), .lambda = 10^seq(-3, -1, length = 3)))
net$bestTune
coef(net$finalModel, net$bestTune$lambda)
bag <- train(Survived ~ ., data = passengers, method = "treebag", nbagg = 5, na.action = na.omit,
             metric = "ROC", trControl = ctrl)
bag
train(Survived ~ ., data = balanced, method = "svmLinear", trControl = trainControl("boot", 3))$results
train(Survived ~ ., data = balanced, method = "nnet", trace = FALSE, maxit = 20,
      tuneGrid = data.frame(size = 2, decay = 0.1), trControl = trainControl("cv", 3))$results
