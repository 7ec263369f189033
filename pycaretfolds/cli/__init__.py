"""The `pycaretfolds` command."""
