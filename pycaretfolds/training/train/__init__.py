"""`train` in five stages: `prepare`, `plan`, `evaluate`, `select` and `finalise`."""
