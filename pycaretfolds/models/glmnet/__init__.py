"""caret's "glmnet": the lasso, ridge regression and the elastic nets between them."""
