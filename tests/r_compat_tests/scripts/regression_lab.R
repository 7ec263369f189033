# Lab 3: linear regression and its diagnostics
library(MASS)
lm.fit <- lm(medv ~ lstat + age, data = Boston)
lm.fit
summary(lm.fit)
coef(summary(lm.fit))
confint(lm.fit)
predict(lm.fit, data.frame(lstat = c(5, 10, 15), age = 50), interval = "prediction")
which.max(hatvalues(lm.fit))
sum(abs(rstudent(lm.fit)) > 3)
range(rstandard(lm.fit))
max(cooks.distance(lm.fit))
cor(fitted(lm.fit), residuals(lm.fit)) < 1e-8
vcov(lm.fit)
c(logLik(lm.fit), deviance(lm.fit), nobs(lm.fit), BIC(lm.fit))

full <- lm(medv ~ ., Boston)
car::vif(full)
smaller <- update(full, ~ . - age - indus)
anova(smaller, full)
AIC(smaller, full)
chosen <- step(full, direction = "backward", trace = 0)
formula(chosen)
forward <- stepAIC(lm(medv ~ 1, data = Boston), scope = list(upper = ~ rm + lstat + crim),
                   direction = "forward", trace = FALSE)
sapply(list(chosen, forward), AIC)

# The validation set approach
set.seed(1)
train <- sample(506, 253)
for (degree in 1:3) {
  fit <- lm(medv ~ poly(lstat, degree), data = Boston, subset = train)
  print(mean((Boston$medv - predict(fit, Boston))[-train]^2))
}
lm(medv ~ rm, Boston, subset = chas == 0, weights = 1 / lstat)
lm(Boston$medv ~ Boston$rm)
attach(Boston)
summary(lm(medv ~ lstat + I(lstat^2)))$r.squared
detach(Boston)
head(model.matrix(~ factor(rad) + rm, Boston), 2)
