# The reference for nb. conda-forge builds klaR and its dependencies only up to R 4.4.
# tools/with_r.py builds this when given `--environment klar`.
name: pycaretfolds-klar
channels:
  - conda-forge
dependencies:
  - python 3.13.*
  - pip
  - rpy2 3.6.*
  - r-base 4.4.*
  - r-caret 7.0_1.*
  - r-klar 1.7_4.*
  - r-e1071
  - r-rann
