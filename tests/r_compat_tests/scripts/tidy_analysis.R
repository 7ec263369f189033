# Pipes and tidy splits
suppressPackageStartupMessages(library(dplyr))
library(rsample)

flowers <- as_tibble(iris) %>% mutate(long = Sepal.Length > 6)
set.seed(123)
flowers %>% sample_n(3)
flowers %>%
  group_by(Species) %>%
  sample_frac(0.04)
flowers |> slice_sample(n = 2, weight_by = Petal.Width)

parts <- initial_split(flowers, prop = 0.8, strata = Species)
fit <- training(parts) %>% lm(Sepal.Length ~ Petal.Length + Species, data = .)
fit %>% summary
testing(parts) %>%
  mutate(guess = predict(fit, newdata = .)) %>%
  summarise(error = sqrt(mean((guess - Sepal.Length)^2)))

folds <- vfold_cv(flowers, v = 3)
models <- purrr::map(folds$splits, ~ lm(Sepal.Width ~ Petal.Width, data = analysis(.x)))
purrr::map_dbl(models, AIC)
nrow(bootstraps(flowers, times = 2))
flowers |> glm(long ~ Sepal.Width, binomial, data = _) |> deviance()
