# Logistic regression, with a ROC curve
library(caTools)
suppressPackageStartupMessages({
  library(pROC)
  library(caret)
})
births <- transform(MASS::birthwt, race = factor(race, labels = c("white", "black", "other")))

set.seed(88)
split = sample.split(births$low, SplitRatio = 0.75)
Train = subset(births, split == TRUE)
Test = subset(births, split == FALSE)

model1 = glm(low ~ age + lwt + race + smoke, data = Train, family = binomial)
model2 = glm(low ~ lwt + ht, family = binomial(link = "probit"), data = Train)
summary(model1)
exp(coef(model1))
anova(model1, test = "Chisq")
p1 = predict(model1, type = "response", newdata = Test)
p2 = predict.glm(model2, Test, type = "response")

curve1 <- roc(Test$low, p1)
curve2 <- roc(low ~ p2, data = Test, quiet = TRUE)
auc(curve1)
ci.auc(curve1)
coords(curve1, "best")
roc.test(curve1, roc(Test$low, p2))$p.value

called <- factor(as.integer(p1 > 0.3), levels = 0:1)
truth <- factor(Test$low)
confusionMatrix(table(called, truth), positive = "1")
c(sensitivity(called, truth), specificity(called, truth))
c(posPredValue(called, truth), negPredValue(called, truth))
c(precision(called, truth), recall(called, truth), F_meas(called, truth))

held <- data.frame(obs = factor(truth, labels = c("no", "yes")),
                   pred = factor(called, labels = c("no", "yes")), no = 1 - p1, yes = p1)
twoClassSummary(held, lev = c("no", "yes"))
mnLogLoss(held, lev = c("no", "yes"))
prSummary(held, lev = c("no", "yes"))
multiClassSummary(held, lev = c("no", "yes"))
defaultSummary(held)

boot::cv.glm(Train, model1, K = 5)$delta

exp(confint.default(model1))
varImp(model1)
head(resid(model1))
coefficients(model2)
head(fitted.values(model2))
mnLogLoss(held[-2], lev = c("no", "yes"))
pdf(NULL)
drawn <- roc(Test$low, p1, plot = TRUE, print.auc = TRUE, legacy.axes = TRUE, col = "blue", lwd = 2)
ci(drawn)
roc(Test, low, lwt)
