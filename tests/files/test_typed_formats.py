import datetime
import io

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from pandas.testing import assert_frame_equal

from pycaretfolds import InputError
from pycaretfolds.core.tables import as_frame, kind_of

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


@pytest.mark.parametrize(
    "columns",
    [
        "rank = 10:1, far = 3e9:(3e9 - 9), sorted = sort(c(4:1, 6:1 / 2))",
        "a = as.character(c(1L, NA)), b = as.character(3 * 1.1), f = factor(c(100000L, 200000L))",
        """s = `Encoding<-`(rawToChar(as.raw(c(0x93, 0x80, 0xe9, 0x81, 0x94))), "latin1")""",
    ],
    ids=["sequences", "numbers as text", "latin1"],
)
def test_columns_that_r_saves_in_its_own_ways(r, saved_by_r, read, columns):
    ours = read(saved_by_r(f"saveRDS(data.frame({columns}), path)"), "d.rds")

    assert_frame_equal(ours, r(f"function() data.frame({columns})"), check_exact=True)


def test_text_saved_under_the_c_locale(saved_by_r, read):
    code = """old <- Sys.getlocale("LC_CTYPE"); Sys.setlocale("LC_CTYPE", "C")
        saveRDS(data.frame(s = rawToChar(as.raw(c(0xc3, 0xa9)))), path, compress = FALSE)
        Sys.setlocale("LC_CTYPE", old)"""
    data = saved_by_r(code)

    assert b"UTF-8" not in data
    assert read(data, "d.rds")["s"].tolist() == ["é"]


def test_zstd(r, saved_by_r, read):
    data = pa.compress(saved_by_r("saveRDS(cars, path, compress = FALSE)"), "zstd", asbytes=True)

    assert_frame_equal(read(data, "d.rds"), r("function() cars"))


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "GMT+1", "UTC-5:30", "EST5EDT", "Nowhere"])
def test_times_show_the_clock_that_r_shows(r, saved_by_r, read, zone):
    times = f".POSIXct(c(1706783400.25, NA), '{zone}')"
    ours = read(saved_by_r(f"saveRDS(data.frame(t = {times}), path)"), "d.rds")["t"]

    assert [f"{ours[0]:%F %H:%M}", None] == list(r(f"function() format({times}, '%F %H:%M')"))
    assert (ours[0].timestamp(), ours.isna()[1]) == (1706783400.25, True)


def test_codes_that_spss_declares_missing_are_missing(saved_by_r, read):
    code = """d <- data.frame(id = 1:4)
        d$x <- structure(c(1, 99, -2, 3), na_values = 99, na_range = c(-9, -1),
                         class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"))
        saveRDS(d, path)"""

    assert read(saved_by_r(code), "d.rds")["x"].isna().tolist() == [False, True, True, False]


def test_a_table_saved_beside_a_model(r, saved_by_r, read):
    code = (
        "d <- cars; m <- eval(quote(lm(dist ~ speed, cars)), globalenv()); save(m, d, file = path)"
    )

    assert_frame_equal(read(saved_by_r(code), "d.RData"), r("function() cars"))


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
    day = datetime.date(2024, 2, 1)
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


def test_a_row_of_error_cells_is_a_row_of_missing_values(read):
    rows = [[], ["x", "s"], [1, "a"], ["#N/A", "#DIV/0!"], [], [2, "b"], ["#REF!", "#N/A"]]
    table = read(workbook(data=rows), "d.xlsx")

    assert table.isna().all(axis=1).tolist() == [False, True, False, True]


def test_codes_typed_as_text_keep_their_zeros(read):
    table = read(workbook(data=[["code", "n"], ["007", "1"], ["7", "0"]]), "d.xlsx")

    assert table.to_dict("list") == {"code": ["007", "7"], "n": [1, 0]}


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


def test_parquet_keeps_classes_that_are_numbers(read):
    table = pd.DataFrame(
        {"y": pd.Categorical([1, 0, None]), "o": pd.Categorical([3, 1, 2], ordered=True)}
    )

    assert_frame_equal(read(table.to_parquet(), "d.parquet"), table)


def test_parquet_keeps_large_integers_and_far_times_from_other_writers(read):
    saved, last = io.BytesIO(), datetime.datetime(9999, 12, 31)
    table = pa.table({"id": [2**53, 2**53 + 1, None], "t": [last] * 3, "day": [last.date()] * 3})
    pyarrow.parquet.write_table(
        table, saved, use_deprecated_int96_timestamps=True, store_schema=False
    )
    ours = read(saved.getvalue(), "d.parquet")

    assert ours["id"].tolist() == [2**53, 2**53 + 1, pd.NA]
    assert (ours["t"][0], ours["day"][0]) == (last, last.date())


def test_parquet_from_polars_is_as_in_memory(read):
    saved, kinds = io.BytesIO(), {"e": pl.Enum(["b", "unused", "a"]), "c": pl.Categorical}
    table = pl.DataFrame({"e": ["a", "b"], "c": ["z", "y"]}, kinds)
    table.write_parquet(saved)
    ours, in_memory = read(saved.getvalue(), "d.parquet"), as_frame(table, "table")

    assert_frame_equal(ours[["e"]], in_memory[["e"]])
    assert (kind_of(ours["c"], "c"), ours["c"].tolist()) == ("text", ["z", "y"])
