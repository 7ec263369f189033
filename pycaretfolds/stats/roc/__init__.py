"""ROC curves, as the pROC package makes, measures and compares them."""
