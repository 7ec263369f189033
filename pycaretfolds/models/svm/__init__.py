"""Support vector machines on one solver, as kernlab and e1071 fit them."""
