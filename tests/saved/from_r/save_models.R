# Fits models in R, and saves each with R's own answers for some new rows.
#
#   Rscript tests/saved/from_r/save_models.R tests/saved/from_r/files/current.rds
#
# A second argument is a pattern that chooses among the cases. files/older.rds is from R 4.3 and
# caret 6.0-94, with "^plain [^p]|formula steps$| x$|ordering|grid".
suppressMessages({library(caret); library(splines)})
arguments <- c(commandArgs(TRUE), ".")
options(warn = -1, width = 1000)

set.seed(1)
n <- 72
made <- data.frame(
  a = round(rnorm(n), 2), b = round(rexp(n) + 0.1, 2), c = sample(20, n, TRUE),
  `d e` = round(runif(n), 2), g = factor(sample(c("u", "t", "s", "v"), n, TRUE), c("u", "t", "s", "v")),
  o = ordered(sample(c("lo", "mid", "hi"), n, TRUE), c("lo", "mid", "hi")),
  flag = runif(n) > 0.5, text = sample(c("b", "A", "c"), n, TRUE), check.names = FALSE
)
made$y <- with(made, round(a + log(b) + 2 * (g %in% c("u", "s")) + as.integer(o) + flag + rnorm(n), 2))
made$two <- factor(ifelse(made$y + rnorm(n) > 3, "yes", "no"), c("yes", "no"))
made$three <- cut(rank(made$y + rnorm(n)), 3, c("p", "m", "z"))
made$count <- rpois(n, made$b + 1)
d <- made[1:60, ]
whole <- made[61:n, ]
gappy <- whole
gappy$a[c(2, 5)] <- gappy$b[c(3, 6)] <- NA
gaps <- d
gaps$a[c(4, 9, 30)] <- gaps$b[c(9, 11)] <- NA
no_level <- gappy
no_level$g[c(1, 2)] <- no_level$o[c(2, 7)] <- NA
numbers <- c("a", "b", "c", "d e")
mixed <- c("g", "a", "o", "b", "flag")

cases <- list()
# Calls are evaluated at the top level, so that no formula drags an environment into the file.
add <- function(name, call, new = whole, answers = NULL) {
  if (!grepl(arguments[2], name)) return(invisible())
  set.seed(2)
  capture.output(fit <- eval(call, globalenv()))
  if (is.null(answers)) answers <- if (startsWith(name, "refused")) nothing else train_answers
  cases[[name]] <<- c(list(file = serialize(fit, NULL), new = new), answers(fit, new))
}
nothing <- function(fit, new) list()
or_null <- function(value) tryCatch(value, error = function(condition) NULL)
train_answers <- function(fit, new) {
  if (is.null(fit$terms)) new <- new[colnames(fit$ptype)]
  answer <- function(type) {
    set.seed(3)
    predict(fit, new, type = type)
  }
  if (fit$method == "gbm") library(gbm)
  capture.output(importance <- or_null(varImp(fit, scale = FALSE)$importance))
  list(
    raw = unname(c(answer("raw"))), prob = if (fit$control$classProbs) answer("prob"),
    importance = importance, printed = capture.output(print(fit))
  )
}

settings <- list(
  lm = list("y"), glm = list(c("y", "two")),
  glmnet = list(tuneGrid = data.frame(alpha = 0.5, lambda = 0.03), nlambda = 12),
  rpart = list(tuneGrid = data.frame(cp = 0.01), control = quote(rpart::rpart.control(minsplit = 8))),
  rpart2 = list("y", tuneGrid = data.frame(maxdepth = 2)), rpart1SE = list("two"),
  rf = list(tuneGrid = data.frame(mtry = 2), ntree = 6),
  ranger = list(num.trees = 6, importance = "impurity", num.threads = 1),
  gbm = list(
    tuneGrid = data.frame(n.trees = 5, interaction.depth = 3, shrinkage = 0.2, n.minobsinnode = 3)
  ),
  knn = list(tuneGrid = data.frame(k = 4)),
  pls = list(tuneGrid = data.frame(ncomp = 2)), pcr = list("y", tuneGrid = data.frame(ncomp = 2)),
  lda = list(c("two", "three")), qda = list("two"),
  svmLinear = list(tuneGrid = data.frame(C = 0.5)), svmLinear2 = list(tuneGrid = data.frame(cost = 0.5)),
  svmRadial = list(tuneGrid = data.frame(sigma = 0.1, C = 2)),
  svmRadialSigma = list("y", tuneGrid = data.frame(sigma = 0.1, C = 2)),
  svmRadialCost = list("two", tuneGrid = data.frame(C = 2)),
  svmPoly = list(tuneGrid = data.frame(degree = 2, scale = 0.1, C = 1)),
  nnet = list(tuneGrid = data.frame(size = 2, decay = 0.1), maxit = 20),
  multinom = list(c("two", "three"), tuneGrid = data.frame(decay = 0.1))
)
takes_factors <- c("lm", "glm", "rpart", "rpart2", "rf", "ranger", "gbm", "nnet", "multinom")
steps <- list(
  c("center", "scale", "medianImpute"), c("BoxCox", "knnImpute"), c("range", "medianImpute", "nzv"),
  c("YeoJohnson", "pca", "medianImpute")
)
none <- function(...) trainControl("none", ...)
turn <- 0
for (method in names(settings)) {
  given <- settings[[method]]
  is_limited <- is.character(given[[1]])
  for (outcome in if (is_limited) given[[1]] else c("y", "two", "three")) {
    options <- if (is_limited) given[-1] else given
    if (method == "nnet" && outcome == "y") options$linout <- TRUE
    if (method == "ranger") {
      rule <- if (outcome == "y") "variance" else "gini"
      options$tuneGrid <- data.frame(mtry = 2, splitrule = rule, min.node.size = 4)
    }
    options <- c(options, method = method, trControl = bquote(none(classProbs = .(outcome != "y"))))
    form <- str2lang(paste(outcome, "~ poly(c, 2) + a + log(b) + g + o + flag + text"))
    if (method == "qda") form <- two ~ a + b + flag
    columns <- if (method %in% takes_factors) mixed else numbers
    if (method == "gbm") columns <- setdiff(columns, "flag")
    by_formula <- list(quote(train), form, quote(d))
    by_x <- list(quote(train), bquote(d[.(columns)]), bquote(d[[.(outcome)]]))
    name <- paste("train", method, outcome)
    turn <- turn + 1
    chosen <- steps[[turn %% 4 + 1]]
    has_gaps <- method %in% c("lm", "glm", "rpart", "rpart2", "gbm")
    add(paste(name, "formula"), as.call(c(by_formula, options)), gappy)
    add(paste(name, "x"), as.call(c(by_x, options)), if (has_gaps) no_level else whole)
    add(
      paste(name, "formula steps"),
      as.call(c(by_formula, options, list(preProcess = setdiff(chosen, "YeoJohnson")))), gappy
    )
    add(paste(name, "x steps"), as.call(c(by_x, options, list(preProcess = chosen))), gappy)
  }
}

cv <- function(...) trainControl("cv", 3, ...)
forest <- function(rule) data.frame(mtry = 2, splitrule = rule, min.node.size = 2)
more <- alist(
  cv = train(y ~ a + b, d, method = "lm", trControl = cv(savePredictions = TRUE)),
  grid = train(two ~ a + b, d, method = "glmnet", tuneLength = 2, nlambda = 12, metric = "ROC", trControl = cv(
    savePredictions = "all", returnResamp = "all", classProbs = TRUE, summaryFunction = twoClassSummary
  )),
  boot632 = train(three ~ a + g, d, method = "rpart", trControl = trainControl("boot632", 3)),
  loocv = train(y ~ a + b, d[1:15, ], method = "knn", trControl = trainControl("LOOCV")),
  oob = train(d[mixed], d$two, method = "rf", ntree = 9, importance = TRUE, trControl = trainControl("oob")),
  slices = train(y ~ a, d, method = "lm", trControl = trainControl("timeslice", initialWindow = 50, horizon = 8)),
  omitted = train(log(y + 9) ~ ns(c, 3) + scale(a) + b * g, gaps, method = "lm", na.action = na.omit, trControl = cv()),
  subset = train(y ~ a + I(c - 3), d, method = "pls", subset = c > 4, trControl = cv()),
  weights = train(y ~ a + g, d, method = "lm", weights = b, trControl = cv()),
  probit = train(two ~ a + g, d, method = "glm", family = binomial("probit"), trControl = cv(sampling = "up")),
  bounds = train(y ~ a + b, d, method = "lm", trControl = none(predictionBounds = c(3, NA))),
  limits = train(y ~ I(1 / b), d[d$b > 1, ], method = "lm", trControl = none(predictionBounds = c(TRUE, TRUE))),
  dataless = train(y ~ bs(c, 4) + factor(text) + poly(a, b, degree = 2) + o, d, method = "lm", trControl = cv(returnData = FALSE)),
  dataless_x = train(d[mixed], d$y, method = "rf", ntree = 5, preProcess = "scale", trControl = none(returnData = FALSE)),
  trimmed_glm = train(two ~ a + g, d, method = "glm", trControl = none(trim = TRUE, returnData = FALSE)),
  trimmed_rpart = train(y ~ a + g, d, method = "rpart", trControl = cv(trim = TRUE)),
  matrix = train(as.matrix(d[numbers]), d$y, method = "pls", scale = TRUE, trControl = cv()),
  odd_names = train(d[c("d e", "text", "a")], d$y, method = "lm", preProcess = "center", trControl = none()),
  text = train(d[c("text", "a")], d$y, method = "rpart", tuneGrid = data.frame(cp = 0), trControl = none()),
  dot = train(y ~ . - c, d[c(numbers, "g", "y")], method = "lm", preProcess = "pca", trControl = none()),
  svm_votes = train(three ~ a + b, d, method = "svmRadial", trControl = none()),
  skip = train(y ~ a + b, d, method = "nnet", skip = TRUE, linout = TRUE, maxit = 9, trControl = none()),
  votes = train(d[mixed], d$three, method = "ranger", num.trees = 4, tuneGrid = forest("gini"), trControl = none()),
  ordering = train(d[mixed], d$y, method = "ranger", num.trees = 4, respect.unordered.factors = "order", tuneGrid = forest("variance"), trControl = none()),
  partition = train(d[mixed], d$y, method = "ranger", num.trees = 4, respect.unordered.factors = "partition", tuneGrid = forest("variance"), trControl = none())
)
for (name in names(more)) add(paste("train", name), more[[name]])
if (packageVersion("ranger") >= "0.17") add("train ranger gaps", quote(
  train(gaps[mixed], d$y, method = "ranger", num.trees = 9, tuneGrid = forest("variance"), trControl = none())
), gappy)

predicting <- function(...) function(fit, new) {
  if (is.null(fit$terms) && !is.null(fit$forest)) new <- new[mixed]
  set.seed(3)
  list(answer = predict(fit, new, ...), printed = capture.output(print(fit)))
}
add("plain lm", quote(lm(y ~ poly(c, 2) + scale(a) * g + o + flag + I(text == "A") + `d e`, d, weights = b)), no_level, predicting(interval = "confidence"))
add("plain lm gaps", quote(lm(y ~ ns(c, 2) + a + I(2 * a) + factor(c %% 3) + offset(b) - 1, gaps, na.action = na.exclude)), gappy, predicting())
add("plain glm", quote(glm(two ~ a + g + text, binomial, gaps)), gappy, predicting(type = "response"))
add("plain glm offset", quote(glm(count ~ I(a - 1) + o, poisson, d, offset = log(b))), gappy, predicting())
add("plain glm trials", quote(glm(cbind(count, c) ~ a, binomial("cloglog"), d)), gappy, predicting())
add("plain rpart", quote(rpart::rpart(y ~ a + log(b) + g + o + flag + text, gaps, minsplit = 6)), no_level, predicting())
add("plain rpart classes", quote(rpart::rpart(three ~ a + b + g + o, gaps, minsplit = 6, parms = list(prior = c(0.2, 0.3, 0.5)))), no_level, predicting())
add("plain rpart stump", quote(rpart::rpart(y ~ a, d, cp = 1)), gappy, predicting())
add("plain forest", quote(randomForest::randomForest(y ~ . - c, d[c("g", "a", "b", "flag", "c", "y")], ntree = 9, importance = TRUE)), gappy, predicting())
add("plain forest classes", quote(randomForest::randomForest(d[mixed], d$three, ntree = 9)), whole, predicting(type = "prob"))
add("plain preProcess", quote(preProcess(gaps[mixed], c("BoxCox", "knnImpute"), knnSummary = median)), gappy[mixed], predicting())

edited <- function(fit, change) {
  eval(substitute(change))
  fit
}
summed <- d
contrasts(summed$g) <- contr.sum(4)
refused <- alist(
  `method is 'treebag'` = train(y ~ a, d, method = "treebag", nbagg = 2, trControl = cv()),
  `method is 'custom'` = train(y ~ a, d, method = getModelInfo("lm", FALSE)$lm, trControl = cv()),
  modelInfo = edited(train(y ~ a, d, method = "lm", trControl = cv()), body(fit$modelInfo$predict) <- 1),
  `was removed` = edited(train(y ~ a, d, method = "lm", trControl = cv()), fit$finalModel <- NULL),
  recipe = train(recipes::recipe(y ~ a + b, d), d, method = "lm", trControl = cv()),
  contrasts = train(y ~ g, summed, method = "lm", trControl = cv()),
  `other contrasts` = train(summed[c("a", "g")], d$y, method = "lm", trControl = cv()),
  spatialSign = train(y ~ a + b, d, method = "lm", preProcess = "spatialSign", trControl = cv()),
  `calls nchar` = train(y ~ nchar(text) + a, d, method = "lm", trControl = cv()),
  `depends on the other rows` = train(y ~ I(a - mean(a)), d, method = "lm", trControl = cv(returnData = FALSE)),
  `link is` = train(b ~ a, d, method = "glm", family = gaussian(power(1 / 3)), trControl = cv()),
  fishnet = train(count ~ a + b, d, method = "glmnet", family = "poisson", nlambda = 5, tuneLength = 1, trControl = cv()),
  laplace = train(y ~ a + b, d, method = "gbm", distribution = "laplace", tuneGrid = settings$gbm$tuneGrid, trControl = cv()),
  `nu-svr` = train(y ~ a + b, d, method = "svmLinear", type = "nu-svr", trControl = cv()),
  corr.bias = train(y ~ a + b, d, method = "rf", ntree = 5, corr.bias = TRUE, trControl = cv()),
  `was text` = train(d[c("a", "text")], d$y, method = "rf", ntree = 5, trControl = cv())
)
for (name in names(refused)) add(paste("refused", name), refused[[name]])

saveRDS(cases, arguments[1], compress = "xz")
