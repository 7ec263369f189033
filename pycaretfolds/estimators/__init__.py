"""`train` and `preProcess` as scikit-learn estimators."""
