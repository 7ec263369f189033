# The environment for the live-R tests, built by tools/with_r.py (conda and mamba read it too).
# Python comes from conda-forge as well: a system Python that has imported pandas cannot load
# this R, whose ICU needs a newer libstdc++.
name: pycaretfolds
channels:
  - conda-forge
dependencies:
  - python 3.13.*
  - pip
  - rpy2 3.6.*
  - r-base 4.5.*
  - r-caret 7.0_1.*
  # Models that caret loads on demand.
  - r-e1071
  - r-elasticnet
  - r-gbm
  - r-glmnet 5.0.*
  - r-ipred
  - r-kernlab
  - r-leaps
  - r-mass
  - r-mlmetrics
  - r-naivebayes
  - r-nnet
  - r-pls
  - r-randomforest
  - r-ranger 0.18.*
  - r-rann
  - r-rpart
  # Other packages whose functions have twins.
  - r-boot
  - r-car
  - r-catools
  - r-class
  - r-dplyr
  - r-proc
  - r-rsample
  # Data sets.
  - r-mlbench
  - r-reshape2
  - r-titanic
