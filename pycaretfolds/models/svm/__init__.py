"""Support vector machines: libsvm's solver, with kernlab's scaling, votes and probabilities."""
