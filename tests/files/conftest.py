import pytest

from pycaretfolds.files.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes, and read them as a table."""

    def save_and_read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return save_and_read


@pytest.fixture
def saved_by_r(r):
    """Return the bytes that some R code writes to `path`."""

    def run(code):
        source = f"""function() {{
            path <- tempfile(); on.exit(unlink(path))
            {code}
            as.integer(readBin(path, "raw", file.size(path)))
        }}"""
        return bytes(r(source).tolist())

    return run
