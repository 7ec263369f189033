# Does feature selection find the signal? Written in 2018, for R 3.5.
suppressWarnings(RNGkind(sample.kind = "Rounding"))
options(digits = 4)
require(caret, quietly = TRUE)

simulate <- function(n, seed) {
  set.seed(seed)
  d <- data.frame(a = rnorm(n), b = runif(n, -1, 1), c = rbinom(n, 1, 0.4), d = rpois(n, 3))
  d$y <- 2 * d$a - d$c + rnorm(n, sd = 0.5)
  d
}
d <- simulate(60, seed = 10)
sample(c("heads", "tails"), 4, TRUE)
sample(0:9)

profile <- rfe(d[, 1:4], d$y, sizes = 1:3,
               rfeControl = rfeControl(functions = lmFuncs, method = "cv", number = 4))
profile
predictors(profile)
head(predict(profile, d))
pickSizeBest(profile$results, "RMSE", maximize = FALSE)
pickSizeTolerance(profile$results, "RMSE", tol = 5, maximize = FALSE)
pickVars(profile$variables, 2)

noise <- rnorm(60)
weight <- runif(60)
coef(lm(y ~ . + log(weight), data = d, weights = weight))
with(d, coef(glm(d ~ a + noise, family = "poisson")))
