import datetime
import io

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pycaretfolds import InputError

EVERY_TYPE = """d <- data.frame(
    real = c(pi, NA, 1e-300), whole = c(1L, NA, 3L), count = 1:3, truth = c(TRUE, NA, FALSE),
    text = c("\\u00e9", NA, "NA"), factor = factor(c("b", NA, "a"), c("b", "unused", "a")),
    ordered = ordered(c("lo", "hi", NA), c("lo", "hi")));"""


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("d.rds", "saveRDS(d, path)"),
        ("d.RDS", "saveRDS(d, path, compress = 'xz', version = 2)"),
        ("d.rds", "saveRDS(d, path, compress = FALSE)"),
        ("d.RData", "k <- 5; f <- sum; save(k, d, f, file = path, compress = 'bzip2')"),
    ],
)
def test_r_data_keeps_types_levels_and_missing_values(r, saved_by_r, read, name, call):
    theirs = r(f"function() {{{EVERY_TYPE} d}}")

    assert_frame_equal(read(saved_by_r(EVERY_TYPE + call), name), theirs, check_exact=True)


def test_r_dates_stay_dates(saved_by_r, read):
    code = """saveRDS(data.frame(day = as.Date(c("1600-02-01", NA)),
        time = as.POSIXct(c("2024-02-01 10:30:00.25", NA), "Asia/Tokyo"),
        wait = as.difftime(c(1.5, NA), units = "hours")), path)"""
    table = read(saved_by_r(code), "d.rds")

    assert list(map(str, table.iloc[0])) == [
        "1600-02-01 00:00:00",
        "2024-02-01 10:30:00.250000+09:00",
        "0 days 01:30:00",
    ]
    assert table.iloc[1].isna().all()


@pytest.mark.parametrize(
    "table",
    [
        "head(mtcars)",
        "as.matrix(head(mtcars))",
        "{d <- head(cars); d$m <- matrix(1:12, 6); d$z <- scale(d$dist); d}",
    ],
)
def test_matrices_and_row_names_are_as_in_rs_data_frame(r, saved_by_r, read, table):
    theirs = r(f"function() {{d <- data.frame({table}); data.frame(d[0], as.list(d))}}")

    assert_frame_equal(read(saved_by_r(f"saveRDS({table}, path)"), "d.rds"), theirs)


def test_one_of_several_r_tables_must_be_chosen(saved_by_r, read):
    data = saved_by_r("a <- cars; b <- women; save(a, b, file = path)")

    with pytest.raises(InputError, match=r"'a', 'b'\. Set `table`"):
        read(data, "d.rda")
    with pytest.raises(InputError, match="`table` must be one of"):
        read(data, "d.rda", table="c")
    assert read(data, "d.rda", table="b", text="height")["height"][0] == "58"


def test_a_list_column_matters_only_if_used(saved_by_r, read):
    data = saved_by_r("saveRDS(data.frame(a = 1:2, b = I(list(1, 'x'))), path)")

    with pytest.raises(InputError, match="'b' is a list"):
        read(data, "d.rds")
    assert read(data, "d.rds", used="a".__eq__).columns.tolist() == ["a"]


@pytest.mark.parametrize("value", ["1:3", "NULL", "cars[0, ]", "quote(y ~ x)"])
def test_other_r_values_are_refused(saved_by_r, read, value):
    with pytest.raises(InputError, match=r"holds no data frames|has no rows"):
        read(saved_by_r(f"saveRDS({value}, path)"), "d.rds")


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_sheet_with_a_title_and_gaps(read):
    day = datetime.datetime(2024, 2, 1)
    rows = [[], [None, "Title"], [], [None, "x", "s", "day", "ok"]]
    rows += [[None, 1.358931, "None", day, True], [], [None, "NA", None, None, False]]
    table = read(workbook(data=rows), "d.XLSX")

    assert table.iloc[0].to_dict() == {"x": 1.358931, "s": "None", "day": day, "ok": True}
    assert table.iloc[1].isna().tolist() == [True, True, True, False]


def test_one_of_several_sheets_must_be_chosen_and_its_cells_are_checked(read):
    data = workbook(good=[["x"], [1]], bad=[[], ["x"], [1], [], [2], ["two"]])

    with pytest.raises(InputError, match=r"'good', 'bad'\. Set `table`"):
        read(data, "d.xlsx")
    with pytest.raises(InputError, match="'two' on row 6"):
        read(data, "d.xlsx", table="bad")
    assert read(data, "d.xlsx", table="bad", skip=1, nrows=2)["x"].tolist() == [1, 2]


def test_a_decimal_comma_applies_only_to_numbers_typed_as_text(read):
    data = workbook(data=[["x"], [1.234], ["2,5"]])

    assert read(data, "d.xlsx", decimal=",")["x"].tolist() == [1.234, 2.5]


def test_parquet_keeps_types_and_a_named_index(read):
    table = pd.DataFrame(
        {
            "id": [7, 9],
            "x": [0.1, None],
            "n": pd.array([1, None]),
            "f": pd.Categorical(["b", "a"], ["b", "a"], ordered=True),
        }
    )

    assert_frame_equal(read(table.set_index("id").to_parquet(), "d.parquet"), table)
