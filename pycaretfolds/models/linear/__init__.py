"""caret's "lm" and "glm", and the shortcut that solves all folds at once."""
