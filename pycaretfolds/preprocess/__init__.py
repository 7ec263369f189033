"""Transformations and filters of predictors, learnt from training rows alone."""
