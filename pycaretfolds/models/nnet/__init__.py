"""Networks with one hidden layer or none: `nnet` and `multinom`."""
