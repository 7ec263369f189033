name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  # Without R: these jobs hold other machines to R's recorded answers.
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --only-binary ":all:" ".[test]"
      - name: The README's first command, in the system's own encoding
        run: >-
          pycaretfolds kfold-lm examples/data/BostonHousing.csv --formula "medv ~ ." --k 5 --seed 42
          | grep 4.8293
      # Multinomial gbm follows the last bit of the C library's exp, here as in R.
      - name: The recorded tests
        env:
          PYTHONUTF8: "1" # the tests read the manual without naming an encoding
        run: >-
          python -m pytest -q -n auto -m "not live"
          --deselect "tests/models/test_boosting.py::test_small_wide_and_many_classed_data[recorded-Glass]"
          --deselect "tests/models/test_boosting.py::test_multinomial_probabilities"

  without-pyicu:
    runs-on: macos-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: python -m pip install --only-binary ":all:" . pytest hypothesis
      - run: >-
          python -m pytest -q -m "not live" tests/rbase/test_collation.py
          tests/rbase/test_extended.py tests/resampling/test_published.py
