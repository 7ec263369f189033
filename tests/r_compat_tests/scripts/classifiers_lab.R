# Lab 4: a tour of classifiers
library(MASS)
library(class)
library(e1071)
library(nnet)

set.seed(3)
ind <- sample(2, nrow(iris), replace = TRUE, prob = c(0.7, 0.3))
train <- iris[ind == 1, ]
test <- iris[ind == 2, ]
accuracy <- function(guess) mean(guess == test$Species)

lda.fit <- lda(Species ~ ., data = train)
lda.fit
accuracy(predict(lda.fit, test)$class)
table(lda(Species ~ ., train, CV = TRUE)$class)
qda.fit <- qda(train[, 1:4], train$Species, prior = c(1, 1, 1) / 3)
accuracy(predict(qda.fit, test[, 1:4])$class)

for (k in c(1, 5, 15)) print(accuracy(knn(train[, 1:4], test[, 1:4], train$Species, k = k)))
near <- caret::knn3(Species ~ ., data = train, k = 7)
head(predict(near, test, type = "prob"), 2)

nb <- naiveBayes(Species ~ ., data = train)
accuracy(predict(nb, test))
svmfit <- svm(Species ~ ., data = train, kernel = "linear", cost = 10,
              class.weights = c(setosa = 1, versicolor = 2, virginica = 1))
summary(svmfit)
accuracy(predict(svmfit, test))

logit <- multinom(Species ~ Sepal.Length, data = train)
summary(logit)
accuracy(predict(logit, test))
net <- nnet(Species ~ ., data = train, size = 2, decay = 0.1, maxit = 30)
accuracy(predict(net, test, type = "class"))

library(kernlab)
machine <- ksvm(Species ~ ., data = train, kernel = "rbfdot", kpar = list(sigma = 0.1), C = 5)
accuracy(predict(machine, test))
accuracy(predict(lda.fit, test)$class)
