"""Classification and regression trees, grown and pruned as rpart does."""
