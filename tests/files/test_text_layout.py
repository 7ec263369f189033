import csv
import gzip
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from pycaretfolds import InputError
from pycaretfolds.files.tables import read_table
from support.datasets import dataset

EXAMPLES = Path(__file__).parents[2] / "examples" / "data"
PLAIN = 'id,name,size\n1,"a, b",1.5\n2,c,2.25\n3,d,-3\n'
TABLE = pd.DataFrame({"id": [1, 2, 3], "name": ["a, b", "c", "d"], "size": [1.5, 2.25, -3]})
R_TABLE = (
    """d <- data.frame(n = c(1.5, NA, -3.25), i = 1:3, s = c('a "b" c', NA, "d;e"), l = !0:2);"""
)


@pytest.mark.parametrize("name", ["BostonHousing", "PimaIndiansDiabetes"])
def test_example_files_hold_the_packages_numbers(name):
    theirs = dataset(name).select_dtypes("number")

    assert read_table(EXAMPLES / f"{name}.csv")[theirs.columns].astype(float).equals(theirs)


@pytest.mark.parametrize(
    "call",
    [
        "write.csv(d, path)",
        "write.csv(d, path, row.names = FALSE)",
        "write.csv2(d, path)",
        "write.table(d, path)",
        "write.table(d, path, sep = '\\t')",
        "write.table(d, path, sep = ';', dec = ',')",
        "write.csv(d, gzfile(path))",
    ],
)
def test_files_that_r_wrote(r, saved_by_r, read, call):
    theirs = r(f"function() {{{R_TABLE} d}}")

    assert_frame_equal(read(saved_by_r(R_TABLE + call), "d.txt"), theirs, check_dtype=False)


@pytest.mark.parametrize("call", ["write.csv(%s, path)", "write.table(%s, path, sep = ',')"])
@pytest.mark.parametrize("columns", ["1", "1:3"])
def test_row_names_become_the_index(r, saved_by_r, read, call, columns):
    table = f"head(mtcars[{columns}])"
    ours = read(saved_by_r(call % table))

    assert_frame_equal(ours, r(f"function() {table}"), check_dtype=False)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "Sizes\n" + PLAIN,
        "Sizes, by name\n\n" + PLAIN,
        "Sizes,,\nExported:,2024-01-02,\n,,\n" + PLAIN,
        "sep=,\n" + PLAIN,
        PLAIN.replace("\n2", "\n\n  \n,,\n2") + ",,\n,\n",
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("\n", ",\n").replace("size,", "size"),
        PLAIN.replace("size", "size,"),
        PLAIN.replace("size", "size,,").replace("-3", "-3,"),
        ',id,,name,size\n,1,,"a, b",1.5\n,2,,c,2.25\n,3,,d,-3',
        'id , name, size\n1, "a, b" , 1.5\n 2,c , 2.25\n3,d,-3 ',
        "id;name;size\n1;a, b;1,5\n2;c;2,25\n3;d;-3",
        "id\tname\tsize\n1\ta, b\t1.5\n2\tc\t2.25\n3\td\t-3",
        "id|name|size\n1|a, b|1.5\n2|c|2.25\n3|d|-3",
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
    ids=lambda text: ascii(text[:16]),
)
def test_ways_of_saving_one_table(read, text):
    assert_frame_equal(read(text, "TABLE.CSV"), TABLE)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Title\na,b\n1,2\n3,4", ["a", "b"]),
        ("Title,\na,b\n1,2\n3,4", ["a", "b"]),
        ("city\nNew York\nSan Jose", ["city"]),
        ("country,2019,2020\nPeru,1.5,2\nChad,3,4", ["country", "2019", "2020"]),
        (",0,1\n0,1.5,2\n1,3,4", ["0", "1"]),
        ("a b,1x,,X\n1,2,3,4", ["a b", "1x", "X.1", "X"]),
        (",a\nx,1\nx,2", ["X", "a"]),
    ],
)
def test_names_are_kept_as_written(read, text, names):
    assert read(text).columns.tolist() == names


@pytest.mark.parametrize(
    ("text", "message", "way_out", "shape"),
    [
        (PLAIN + "Total,,0.75", "line 5, starts with 'Total'", {"nrows": 3}, (3, 3)),
        (PLAIN + "Made by hand", "3 columns, but line 5 has 1", {"nrows": 3}, (3, 3)),
        ("1.5,2,a\n3,4,b\n5,6,a", "with values", {"header": False}, (3, 3)),
        ("g,h\na,b\n1,2\n3,4\n5,6", "line 2 has words", {"skip": 1}, (3, 2)),
        ("a,a,b\n1,2,3", "named 'a'", {"used": "b".__eq__}, (1, 3)),
        ("x\n1,5\n2,25\n3", "one number or two", {"decimal": ","}, (3, 1)),
        ("x\n1,5\n2,25", "one number or two", {"sep": ","}, (2, 1)),
        ("a,b\né,1".encode("cp1252"), "`encoding`", {"encoding": "cp1252"}, (1, 2)),
        ("a\tb\né\t1".encode("utf-16"), "`encoding`", {"encoding": "utf-16"}, (1, 2)),
    ],
)
def test_an_unclear_layout_is_named_and_has_a_way_out(read, text, message, way_out, shape):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **way_out).shape == shape


def test_a_last_row_that_happens_to_hold_the_sums_is_data(read):
    assert read("dose,n\n1,1\n1,1\n2,2\n4,4\n8,8\n")["dose"].tolist() == [1, 1, 2, 4, 8]


@pytest.mark.parametrize("options", [{}, {"na": "?"}])
def test_a_first_row_with_a_gap_is_not_taken_for_names(read, options):
    text = "3,?,gas,88.6\n1,104,gas,94.5\n2,164,diesel,99.8\n2,158,gas,99.4\n1,?,gas,105.8\n"

    with pytest.raises(InputError, match="`header`"):
        read(text, **options)
    assert read(text, na="?", header=False).shape == (5, 4)


def test_a_row_after_an_empty_one_is_not_taken_for_names(read):
    assert read("s,x\na,1\n\nb,none\nc,2\nd,3", na="none")["s"].tolist() == list("abcd")


def test_columns_aligned_by_spaces_and_tabs(r, read):
    text = '21.0   6   150.0    2900.\t"red wagon"\n17.5   8   ?        3600.\t"big blue van"\n'
    text += '30.0   4   70.00    2000.\t"mini"\n'
    theirs = r('function(text) read.table(text = text, na.strings = "?")', text)

    assert_frame_equal(read(text, "cars.data", header=False, na="?"), theirs)
    assert theirs.shape == (3, 5)


@pytest.mark.parametrize("rows", [2, 100])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1\n", "but line {} has 1"),
        ("1,a,b\n", "but line {} has 3"),
        ('1,"a\n', "quote on line {} is not closed"),
        ('1,"a\n2,"b"\n', "quote on line {} is not closed"),
        ("n,s\n", "repeated on line {}"),
    ],
)
def test_a_broken_row_is_refused_by_line(read, rows, fault, message):
    text = "n,s\n" + "1,x\n" * rows + fault + "2,y\n"

    with pytest.raises(InputError, match=message.format(rows + 2)):
        read(text, used="s".__eq__)


def test_a_quote_inside_a_cell_does_not_swallow_rows_as_in_r(r, read):
    text = 'a,b\n1,5" pipe\n2,x\n3,6" pipe\n4,y'

    assert len(r("function(text) read.csv(text = text)", text)) == 2
    assert read(text)["b"].tolist() == ['5" pipe', "x", '6" pipe', "y"]


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('x ,;\t"\né', max_size=6), min_size=1), st.sampled_from(",;\t"))
def test_any_quoted_text_comes_back(read, cells, sep):
    labels = [f"a{cell}z" for cell in cells]
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows([("n", "label"), *enumerate(labels)])

    assert read(text.getvalue())["label"].tolist() == labels
