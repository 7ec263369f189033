"""Naive Bayes, as three R packages have it."""
