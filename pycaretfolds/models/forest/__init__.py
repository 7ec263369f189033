"""Random forests (Breiman, 2001), draw for draw as R's randomForest grows them."""
