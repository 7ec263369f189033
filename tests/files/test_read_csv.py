"""read_csv beside R's read.csv."""

import gzip
import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import r_compat
from pycaretfolds import InputError, createDataPartition, read_csv, train, trainControl
from pycaretfolds.files import csv_rows
from support.checks import assert_close

READ_EACH = """function(texts, arguments) Map(function(text, given) {
    path <- tempfile(); on.exit(unlink(path)); writeBin(charToRaw(text), path)
    names(given) <- sub("_", ".", names(given))
    d <- do.call(read.csv, c(path, given))
    list(columns = unname(as.list(d)), names = names(d), rows = rownames(d))
}, texts, arguments, USE.NAMES = FALSE)"""

NAMES = ["y", "x", "x", "x.1", "a b", "a.b", "1st", "", "X", "NA", "if", "_u", ".5", "é", "kg/m²"]
NAMES += [" padded ", "%", "TRUE", "年齢", "it's", "a,b", 'say "hi"', "...", "नाम", "ชื่อ"]
CELLS = {
    "integers": ["1", "-20", "+3", "007", "0", "2147483647", " 4"],
    "large": ["1", "2147483648", "-2147483648", "12345678901234567890", "5 "],
    "doubles": ["1.358931", "-.5", "5.", "1e3", "2E-7", "0.1234567890123456789", " 2.5 ", "1e400"],
    "special": ["Inf", "-inf", "NaN", "nan", "infinity", "0x1A", "0x1.8p1", "1.5", "2"],
    "nearly numbers": ["1", "2.5", "3", "NAN", "1e", "1L", "1 2", "$3", "1,5", "-", "nan(1)", "."],
    "logicals": ["T", "F", "TRUE", "FALSE"],
    "nearly logicals": ["T", "FALSE", "TRUE", "true", "False", " T", "1"],
    "labels": ["a", "B", "b", " Male", "two words ", "é", "None", "n/a", "#1", "it's", "c:\\d"],
    "awkward": ["a,b", "x;y", 'a "b"', "two\nlines", "tab\there", '"', " ", "\u3000", "end\\"],
    "dates": ["2024-02-01", "01/02/2024", "2024-02-01 10:30:00"],
}
GAPS = ["", "NA", "?", " ", " NA", "-20"]
ARGUMENTS = {
    "header": [False],
    "sep": [";", "\t", "|", " ", ""],
    "dec": [","],
    "na_strings": ["?", ["NA", ""], ["-20", "?", "NA"], " NA"],
    "stringsAsFactors": [True],
    "check_names": [False],
    "strip_white": [True],
    "skip": [1, 2],
    "nrows": [1, 3, 7],
    "row_names": [1],
}


def generated_file(seed):
    """Return a text that R reads with no loss, and the arguments for it."""
    chance = random.Random(seed)
    given = {name: chance.choice(v) for name, v in ARGUMENTS.items() if chance.random() < 0.25}
    sep, quoting = given.get("sep", ","), chance.choice([0, 0, 0.3, 1])
    padding = chance.choice([0, 0, 0, 0.3]) if sep not in " " else 0

    def written(cell):
        if not sep:
            cell = cell.replace("\n", "").replace("\\", "/")
            bare = cell.split() == [cell] and '"' not in cell and chance.random() >= quoting
            return cell if bare else '"' + cell.replace('"', '\\"') + '"'
        if set(cell) & {sep, '"', "\n"} or chance.random() < quoting:
            cell = '"' + cell.replace('"', '""') + '"'
        return f" {cell} " if chance.random() < padding else cell

    def column(count):
        cells, gaps = chance.choice(list(CELLS.values())), chance.sample(GAPS, 2)
        cells = chance.sample(cells, chance.randint(1, 3))
        cells = [cell.replace(".", given.get("dec", ".")) for cell in cells]
        share = chance.choice([0, 0, 0.3, 0.3, 1])
        return [chance.choice(gaps if chance.random() < share else cells) for _ in range(count)]

    count, has_header = chance.randint(1, 9), given.get("header", True)
    columns = [column(count) for _ in range(chance.randint(1, 4))]
    names = [chance.choice(NAMES) for _ in columns]
    names[0] = names[0] or ("only" if len(names) == 1 else "")
    is_one_short = has_header and chance.random() < 0.1
    if is_one_short or "row_names" in given:
        pattern = chance.choice(["{}", "row{}", "1{}"])
        columns.insert(0, [pattern.format(row + 1) for row in range(count)])
        columns[-1][0] = "filled"
        names = names if is_one_short else ["", *names]
    rows = [list(row) for row in zip(*columns, strict=True)]
    rows[0][0] = rows[0][0].strip() or "0"
    if not is_one_short and chance.random() < 0.3:
        rows[1:] = [row[: chance.randint(1, len(row))] for row in rows[1:]]
    between = sep or chance.choice([" ", "\t", "  \t"])
    lines = [between.join(map(written, row)) for row in ([names] if has_header else []) + rows]
    for _ in range(chance.choice([0, 0, 2])):
        lines.insert(chance.randint(0, len(lines)), "")
    lines = ['A "title'] * given.get("skip", 0) + lines
    ending = chance.choice(["\n", "\n", "\r\n", "\r"])
    return "\n".join(lines).replace("\n", ending) + chance.choice([ending, ending, ""]), given


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, **arguments):
        (tmp_path / "d.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_csv(tmp_path / "d.csv", **arguments)

    return save_and_read


@pytest.fixture
def assert_as_in_r(r, read):
    def check(files):
        texts, arguments = zip(*files, strict=True)
        for (text, given), theirs in zip(files, r(READ_EACH, texts, arguments), strict=True):
            ours = read(text, **given)
            expected = pd.DataFrame(dict(enumerate(theirs["columns"])))
            rows = ours.index + 1 if isinstance(ours.index, pd.RangeIndex) else ours.index
            cells = ours.reset_index(drop=True).set_axis(range(ours.shape[1]), axis=1)

            assert list(ours.columns) == list(theirs["names"]), (text, given)
            assert list(map(str, rows)) == list(theirs["rows"]), (text, given)
            assert_frame_equal(
                cells, expected, check_exact=True, check_column_type=False, obj=repr((text, given))
            )

    return check


@pytest.mark.parametrize("batch", range(5))
def test_generated_files_have_rs_values_types_and_names(assert_as_in_r, batch):
    assert_as_in_r([generated_file(seed) for seed in range(100 * batch, 100 * batch + 100)])


def test_regular_and_irregular_files_are_split_alike(read, monkeypatch):
    files = list(map(generated_file, range(500, 700)))
    usual = [read(text, **given) for text, given in files]
    monkeypatch.setattr(csv_rows, "split_regular", lambda *arguments: None)

    for (text, given), table in zip(files, usual, strict=True):
        assert_frame_equal(read(text, **given), table)


def test_corners_are_rs(assert_as_in_r):
    assert_as_in_r(
        [
            ('a,b\n"x"y,z"w"\n"Smith, "Bob" Jr", "e" \n', {}),
            ('a,b\n "x" , " y " \n"" a,b ""\n', {"strip_white": True}),
            ('a\nx\n""\n \ny\n', {}),
            ("a,b\n1,2\n  \n3,x\n", {}),
            ("a,b\n1,2\n  \n3,x\n", {"strip_white": True}),
            ("a,b\n" + "1,2\n" * 4 + "1,2,\n4,5\n", {}),
            ("a,b\n" + "1,2\n" * 150 + "x,2.5\n", {}),
            ("1,2\n3,4,5\n", {"header": False}),
            ("a,b\n1,2\nx,4,5,6\n", {"nrows": 1}),
            ("\ufeffa,b\n1\u2003,\xa01\n", {}),
            ("a,a,a.1,a b,a.b,,,X,X.1,a b\n1\n", {}),
            ("a,b\n5.50,x\n3,y\n", {"row_names": "a"}),
            ("a,b\nx,1,2\ny,3,4\n", {"row_names": 2, "stringsAsFactors": True}),
            ("a,b\nx,1\ny,3\n", {"row_names": ["p", "q"]}),
            ("a,b\n01,1,2\n5,3,4\n", {}),
            ("a,b\n", {}),
            ('"id","class","size",\n1,M,17.9\n2,B,12.1\n', {}),
            (
                '21.0   6   2900.\t"red wagon"\n17.5   ?   3600.\t"van"\n',
                {"sep": "", "header": False},
            ),
        ]
    )


def test_a_circled_letter_in_a_name_is_kept(r, read):
    assert r("function(text) names(read.csv(text = text))", "aⓐ\n1").tolist() == ["aⓐ"]
    assert list(read("aⓐ\n1")) == ["aⓐ"]


def test_complex_numbers_are_rs(r, read):
    text = "z\n1i\n1.5-2e1i\nNA\n3\n"
    theirs = r("function(text) with(read.csv(text = text), c(Re(z), Im(z))[-c(3, 7)])", text)
    ours = read(text)["z"].dropna().to_numpy()

    assert [*ours.real, *ours.imag] == theirs.tolist()


@pytest.mark.parametrize(
    ("text", "rows_in_r", "message"),
    [
        ('a,b\n1,5" pipe\n2,x\n3,6" pipe\n4,y\n', 2, "quote on line 2"),
        ("a,b\n" + "1,x\n" * 5 + '2,"y\n3,z\n', 6, "quote on line 7"),
        ('a,b,c\n1,5" pipe,6" pipe\n', 1, "quote on line 2"),
        ("a,b\n" + "1,2\n" * 5 + "1,2,3\n", 7, "line 7 has 3 cells"),
        ("a,b\nx,1\ny,3,4\n", 2, "Line 3 has 3 cells"),
        ("a,b\n1,2,\n3,4,\n", 2, "end in a separator"),
    ],
)
def test_what_r_would_swallow_wrap_or_shift_is_refused(r, read, text, rows_in_r, message):
    assert r("function(text) nrow(read.csv(text = text))", text).tolist() == [rows_in_r]
    with pytest.raises(InputError, match=f"d.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a,b\n1,2", {"skip": 2}, "no lines"),
        (" \na,b\n1,2", {}, "header, on line 1, is blank"),
        ("a\n1,2,3", {}, "Line 2 has 3 cells"),
        ("a,b\nx,1,2\nx,3,4", {}, "distinct.*'x'"),
        ("a,b\n1,2", {"row_names": 0}, "`row_names`"),
        ("age,b\n1,2", {"row_names": "Age"}, "Did you mean 'age'"),
        ("a,b\n1,2", {"row_names": ["p", "q"]}, "2 names for 1 rows"),
        ("a,b\n1,2", {"sep": ",,"}, "`sep`"),
        ("a,b\n1,2", {"na_strings": [-9]}, "`na_strings`"),
        ("a,b\n1,2", {"fileEncoding": "klingon"}, "`fileEncoding`"),
        ("a,b\né,2".encode("latin1"), {}, "Set `fileEncoding`"),
    ],
)
def test_bad_input_is_named(read, text, arguments, message):
    with pytest.raises(InputError, match=message):
        read(text, **arguments)


def test_encodings_and_compression(read):
    assert read("é\nü".encode("latin1"), fileEncoding="latin1")["é"].tolist() == ["ü"]
    assert read("\ufeffa\n1", fileEncoding="UTF-8-BOM")["a"].tolist() == [1]
    assert read(gzip.compress(b"a\n1"))["a"].tolist() == [1]


def test_a_padded_label_sorts_and_splits_as_in_r(r, read):
    text = '"id","sex"\n' + "".join(f'{n},"{" Male" if n % 2 else "Female"}"\n' for n in range(12))
    code = "function(text) {set.seed(1); createDataPartition(read.csv(text = text)$sex)[[1]]}"
    ours = createDataPartition(read(text)["sex"], seed=1)["Resample1"]

    assert (ours + 1).tolist() == r(code, text).tolist() == [1, 2, 3, 6, 8, 11]


def test_a_script_that_reads_write_csvs_file_ports_line_for_line(r, saved_by_r, read):
    written = "d <- data.frame(mpg = mtcars$mpg, `car weight` = mtcars$wt, check.names = FALSE)"
    data = read(saved_by_r(f"{written}; write.csv(d, path)"))
    theirs = r(f"""function() {{
        {written}; d <- read.csv(text = capture.output(write.csv(d))); set.seed(1)
        train(mpg ~ . + log(car.weight), d, "lm", trControl = trainControl("cv", 3))$results$RMSE
    }}""")
    ours = train("mpg ~ . + log(car.weight)", data, "lm", trControl=trainControl("cv", 3), seed=1)

    assert_close(ours.results["RMSE"], theirs)


@pytest.mark.live
@pytest.mark.filterwarnings("ignore:incomplete final line")
def test_the_twin_reads_the_file_in_r(tmp_path):
    path = tmp_path / "d.csv"
    for text, given in [*map(generated_file, range(40)), ("z\n1i\n2\n", {})]:
        path.write_bytes(text.encode())
        assert_frame_equal(r_compat.read_csv(path, **given), read_csv(path, **given))
    assert r_compat.verify(read_csv, path)
    assert np.iscomplexobj(r_compat.read_csv(path)["z"])
