import contextlib
import gzip
import io
import random
from pathlib import Path

import pandas as pd
import pytest

from pycaretfolds import InputError
from pycaretfolds.files import opening
from pycaretfolds.files.tables import read_table

NAMES = ["d.csv", "d.csv.gz", "d.rds", "d.RData", "d.xlsx", "d.parquet"]
TABLE = pd.DataFrame({"x": [1.5, 2, 3], "s": ["a", 'b "c"', "d"], "day": ["1 Feb 2024"] * 3})


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "boston.csv").touch()

    with pytest.raises(InputError, match=r"no such file\. Did you mean 'boston\.csv'"):
        read_table(tmp_path / "Boston.csv")
    for path in (tmp_path, tmp_path / "no" / "file.csv", tmp_path / "boston.csv" / "x", 3, ""):
        with pytest.raises(InputError):
            read_table(path)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "content",
    [b"", b" \n\n", b"a,b\n", random.Random(1).randbytes(300), b"\0" * 9, b"\x1f\x8b\x08\x00"],
    ids=["empty", "blank", "header", "binary", "zeros", "cut short"],
)
def test_what_is_no_table_is_refused_by_name(read, name, content):
    with pytest.raises(InputError, match=name):
        read(content, name)


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("name", ["d.csv", "d.xlsx", "d.parquet"])
def test_damage_gives_a_table_or_an_input_error(read, name):
    saved, chance, refused = io.BytesIO(), random.Random(name), 0
    getattr(TABLE, "to_" + Path(name).suffix[1:].replace("xlsx", "excel"))(saved)
    for _ in range(60):
        data = bytearray(saved.getvalue())
        data[chance.randrange(len(data))] = chance.choice(b'\n",;. 1x')
        refused += 1
        with contextlib.suppress(InputError):
            read(bytes(data), name)
            refused -= 1

    assert 0 < refused < 60


def test_compressed_files_have_a_size_limit(read, monkeypatch):
    saved = io.BytesIO()
    TABLE.to_excel(saved)
    monkeypatch.setattr(opening, "LARGEST_UNPACKED", 1000)

    for name, data in {"d.rds": gzip.compress(bytes(1001)), "d.xlsx": saved.getvalue()}.items():
        with pytest.raises(InputError, match="limit of 1,000 bytes"):
            read(data, name)


@pytest.mark.parametrize(
    "option",
    [
        {"sep": ",,"},
        {"decimal": ";"},
        {"encoding": "hex"},
        {"table": "Sheet1"},
        {"text": "b"},
        {"na": [-999]},
        {"dates": "%d"},
        {"skip": 5},
        {"nrows": 0},
        {"used": ["a"]},
    ],
)
def test_a_bad_option_is_named(read, option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}`"):
        read("a\n1", **option)
