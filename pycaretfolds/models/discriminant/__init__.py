"""Linear and quadratic discriminant analysis, as R's MASS package has them."""
