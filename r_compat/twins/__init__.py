"""pycaretfolds' public functions, run in R. They share its result containers and nothing else."""
