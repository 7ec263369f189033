"""caret's `xgbTree`: trees grown by xgboost (Chen and Guestrin, 2016), on the draws of R."""
