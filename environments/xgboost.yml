# The reference for xgbTree. caret 7.0-1 cannot run it with R's xgboost 3, and xgboost 1.7.6 was
# last built for R 4.3. tools/with_r.py builds this when given `--environment xgboost`.
name: pycaretfolds-xgboost
channels:
  - conda-forge
dependencies:
  - python 3.13.*
  - pip
  - r-base 4.3.*
  - r-caret 6.0_94.*
  - r-xgboost 1.7.6.* cpu*
  - r-e1071
  - r-rann
  # conda-forge has no rpy2 3.6 for this R, and later releases of its interface need R 4.5.
  - pip:
      - rpy2>=3.6
      - rpy2-rinterface==3.6.5
