"""Support vector machines: libsvm's solver, with kernlab's scaling, votes and probabilities."""

from pycaretfolds.models.svm.model import LinearSupportVectors, RadialSupportVectors

__all__ = ["LinearSupportVectors", "RadialSupportVectors"]
