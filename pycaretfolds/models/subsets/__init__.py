"""Linear models that choose their predictors: by AIC, or greedily for each size."""
