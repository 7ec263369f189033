"""Nearest neighbours for knn and knnImpute: a tree, and a brute-force screen."""
