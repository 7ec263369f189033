"""The caller's tables and vectors, checked and put in the form that a model takes."""
