"""How good predictions are: summary functions and confusion matrices."""
