"""kfoldLM, train and the comparison of their results."""
