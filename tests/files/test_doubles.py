import math
import random
from decimal import Context, Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds.files import doubles

READ = 'function(cells) read.csv(text = c("x", cells))$x'


def near_halfway(digits, low, high, count=120):
    """Numbers of so many digits that lie close to halfway between two doubles."""
    chance, found = random.Random(digits), []
    while len(found) < count:
        value = chance.uniform(1, 10) * float(f"1e{chance.randint(low, high)}")
        step = Decimal(math.ulp(value))
        halfway = Decimal(value) + step / 2
        text = Context(prec=digits).create_decimal(halfway)
        if abs(text - halfway) < step / (150 if digits > 15 else 60):
            found.append(chance.choice(["", "-"]) + str(text))
    return found


@pytest.mark.parametrize("digits", [15, 16, 17, 19, 25])
@pytest.mark.parametrize("powers", [(-4, 6), (-300, 300)], ids=["ordinary", "extreme"])
def test_hard_numbers_are_rs_to_the_last_bit(r, read, digits, powers):
    cells = near_halfway(digits, *powers)
    theirs = r(READ, cells).tolist()

    assert read("\n".join(["x", *cells]))["x"].tolist() == theirs
    assert theirs != list(map(float, cells))  # or the case would prove nothing


def test_short_numbers_and_extremes_are_rs(r, read):
    cells = ["1.358931", "0.143997", "1.5807504", "4.9e-324", "1e-400", "1e400", "+.5", "5.", "1E5"]
    cells += ["1.7976931348623157e308", "9007199254740993", "-Inf", "0x1A", "1e0005"]

    assert read("\n".join(["x", *cells]))["x"].tolist() == r(READ, cells).tolist()


def test_decimal_commas_and_gaps_do_not_change_the_rounding(r, read):
    text = "a;b\n1,358931;x\n;y\n0,143997;z"
    theirs = r("function(text) read.csv2(text = text)$a", text)

    np.testing.assert_array_equal(read(text)["a"], theirs)


def test_seventeen_digits_give_back_the_double(read):
    values = np.random.RandomState(1).normal(size=60_000)

    assert read("\n".join(["x", *map("{:.17g}".format, values)]))["x"].tolist() == values.tolist()


@given(st.from_regex(r"-?[0-9]{1,12}(\.[0-9]{0,14})?([eE][-+]?[0-9]{1,2})?", fullmatch=True))
def test_the_bulk_search_agrees_with_reading_each_number(text):
    corrected = doubles.as_r_reads(pa.array([text]), np.array([float(text)]))

    assert corrected[0] == doubles._read_one(text)
