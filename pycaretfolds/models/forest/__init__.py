"""Random forests by randomForest's rules, with random numbers of their own."""
