"""caret's ridge, lasso and enet: the exact paths of R's elasticnet."""
