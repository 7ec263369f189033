import re
from datetime import date

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pycaretfolds import CaretWarning, InputError, train, trainControl
from support.checks import assert_close

READ = "function(text) read.csv(text = text)"


def column(*cells, sep=","):
    return f"key{sep}x\n" + "".join(f'k{at}{sep}"{cell}"\n' for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cells",
    [
        ("1", "-2", "+3", "007"),
        ("1", "", "NA"),
        ("1.5", "", "NA", "NaN", "Inf"),
        ("1", "3000000000"),
        ("1e3", "2"),
        ("0x1A", "2", "nan"),
        ("TRUE", "F", ""),
        ("t", "f"),
        ("", "NA"),
        ("None", "null", "n/a", "NA", "nan"),
        ("A", "B", "1"),
        ("<30", "30-40", ">40"),
        ("5%", "10%") * 3,
        ("1.2.3", "1.10.4"),
        ("555-123-4567", "555-123-4568"),
    ],
)
def test_types_and_missing_values_are_read_csvs(r, read, cells):
    assert_frame_equal(read(column(*cells)), r(READ, column(*cells)))


def test_an_empty_text_cell_is_a_label_as_in_r(r, read):
    text = column("S", "", "C")

    with pytest.warns(CaretWarning, match="empty in 1 of 3 rows"):
        assert_frame_equal(read(text), r(READ, text))
    assert read(text, na=["NA", ""])["x"].isna().tolist() == [False, True, False]


def test_labels_that_look_alike_stay_apart_as_in_r(r, read):
    text = column("male", "female", "Male")

    with pytest.warns(CaretWarning, match="'male' and 'Male' .first on line 4"):
        assert_frame_equal(read(text), r(READ, text))


def test_logicals_may_be_in_any_case_unlike_in_r(r, read):
    text = column("true", "False", "TRUE")

    assert r(READ, text)["x"].tolist() == ["true", "False", "TRUE"]
    assert read(text)["x"].tolist() == [True, False, True]


def test_padding_and_empty_rows_are_dropped_unlike_in_r(r, read):
    text = "n,x\n1, a\n,\n2,a"

    assert r(READ, text)["x"].tolist() == [" a", "", "a"]
    assert read(text)["x"].tolist() == ["a", "a"]


@pytest.mark.parametrize("stray", ["n/a", "?", "#DIV/0!", "$3", "3%", "<0.1", "−3", "３"])
def test_a_stray_cell_among_numbers_is_named(read, stray):
    text = 'Title\n\nnote,x\n"two\nlines",1.5\n\nb,' + stray + "\nc,2\n"

    with pytest.raises(InputError, match=re.escape(f"'x' has {stray!r} on line 7") + ".*`na`"):
        read(text)
    assert read(text, na=stray)["x"].isna().tolist() == [False, True, False]
    assert read(text, text="x")["x"].tolist() == ["1.5", stray, "2"]
    assert read(text, used="note".__eq__)["x"].tolist() == ["1.5", stray, "2"]


def test_a_padded_word_for_missing_is_found(r, read):
    jobs = [" clerk", " cook", " ?"] * 8
    text = "y, job\n" + "".join(
        f"{at % 3 + at * 7 % 10 / 10},{job}\n" for at, job in enumerate(jobs)
    )
    code = """function(text) {
        set.seed(1)
        train(y ~ job, read.csv(text = text, na.strings = " ?"), "lm", na.action = na.omit,
              trControl = trainControl("cv", 3))$results$RMSE
    }"""
    table = read(text, na=" ?")
    fit = train(
        "y ~ job", table, "lm", na_action="na.omit", trControl=trainControl("cv", 3), seed=1
    )

    assert table["job"].isna().sum() == 8
    assert_close(fit.results["RMSE"], r(code, text))


def test_a_number_can_mean_missing_and_na_can_be_a_label(read):
    table = read("country,x,y\nNA,-999,NA\nZA,2,1", na="-999")

    assert table["country"].tolist() == ["NA", "ZA"]
    assert table[["x", "y"]].isna().sum().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("sep", "cells", "as_point", "as_comma"),
    [
        (";", ("1.234", "5"), 1.234, 1234),
        ("\t", ("1,234", "5"), 1234, 1.234),
        (",", ("1,234", "5"), 1234, 1.234),
    ],
)
def test_a_mark_that_may_group_thousands_is_not_guessed(read, sep, cells, as_point, as_comma):
    text = column(*cells, sep=sep)

    with pytest.raises(InputError, match=r"on line 2.*Set `decimal`"):
        read(text)
    assert read(text, decimal=".")["x"][0] == as_point
    assert read(text, decimal=",")["x"][0] == as_comma


def test_recurring_doses_are_labels_but_recurring_decimals_are_not(read):
    assert read(column(*["5%", "10%"] * 5, sep=";"))["x"][0] == "5%"
    with pytest.raises(InputError, match="Set `decimal`"):
        read(column(*["0,5", "1,5"] * 5))


def test_a_file_has_one_decimal_mark(read):
    with pytest.raises(InputError, match=r"'c' has '1\.5' on line 2.*Set `decimal`"):
        read("a;b;c\n0,5;1,25;1.5\n2;3;4")


def test_another_column_can_settle_the_decimal_mark(read):
    assert read("a;b\n1,234;0,5\n2;3")["a"].tolist() == [1.234, 2]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d-%b-%Y", "%a, %B %d, %Y"]
)
@pytest.mark.parametrize("clock", ["", " %H:%M:%S", " %I:%M %p"])
def test_dates_are_the_same_however_spelt(read, spelling, clock):
    times = pd.to_datetime(["2024-02-01 00:30", None, "2023-12-25 14:05"])
    ours = read(column(*times.strftime(spelling + clock).fillna("")))["x"]

    assert ours.isna().tolist() == [False, True, False]
    assert ours.dropna().tolist() == list(times.dropna() if clock else times.dropna().date)


@pytest.mark.parametrize("cell", ["2024-02-01T12:00:00+02:00", "1 Feb 2024 10:00 UTC"])
def test_times_with_zones_come_in_utc(read, cell):
    assert read(column(cell))["x"][0] == pd.Timestamp("2024-02-01 10:00", tz="UTC")


@pytest.mark.parametrize(
    ("cells", "problem"),
    [(("01/02/2024", "03/04/2024"), "day or the month first"), (("01/02/24",), "two digits")],
)
def test_the_order_within_a_date_is_not_guessed(read, cells, problem):
    with pytest.raises(InputError, match=f"line 2.*{problem}.*`dates`"):
        read(column(*cells))
    assert read(column(*cells), dates="dmy")["x"][0] == date(2024, 2, 1)
    assert read(column(*cells), dates="mdy")["x"][0] == date(2024, 1, 2)


@pytest.mark.parametrize("odd", ["soon", "2024-02-30", "2024-02-01 10:00Z"])
def test_a_stray_cell_among_dates_is_refused(read, odd):
    with pytest.raises(InputError, match="Column 'x' has"):
        read(column("2024-01-01", "2024-01-02", odd))
