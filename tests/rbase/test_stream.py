import pickle

import numpy as np
import pytest

from pycaretfolds import InputError, Stream, get_stream, set_seed
from pycaretfolds.rbase import twister
from pycaretfolds.rbase.normal import fill_normals

KINDS = ["Rejection", "Rounding"]
SAMPLE = """function(seed, kind, n, size, replace) {
    set.seed(seed, sample.kind = kind)
    list(picks = tail(sample.int(n, size, replace), 700), after = runif(1))
}"""


@pytest.mark.parametrize("seed", [1, 0, -1, 42.9, -42.9, 2147483647, -2147483647])
def test_uniforms_and_normals_are_rs_bit_for_bit(r, seed):
    theirs = r("function(seed) {set.seed(seed); list(runif(700), rnorm(1500), .Random.seed)}", seed)
    stream = Stream(seed)

    assert stream.uniforms(700).tolist() == theirs[0].tolist()
    assert stream.normals(1500).tolist() == theirs[1].tolist()
    assert stream.to_r().tolist() == theirs[2].tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [
        (1, 1, False),
        (1, 5, True),
        (10, 0, False),
        (10, 10, False),
        (32768, 50, True),
        (32769, 50, False),
        (70000, 70000, False),
        (10**7, 20000, False),
        (10**7 + 2, 20000, False),
        (10**7 + 2, 5 * 10**6 + 1, False),
        (10**7 + 2, 5 * 10**6 + 2, False),
        (2**31 - 1, 1, False),
        (2**31 - 1, 9, False),
        (2**31 - 1, 9, True),
    ],
)
def test_samples_are_rs(r, kind, n, size, replace):
    theirs = r(SAMPLE, 1, kind, n, size, replace)
    stream = Stream(1, kind)

    assert (stream.indices(n, size, replace)[-700:] + 1).tolist() == theirs["picks"].tolist()
    assert stream.uniforms(1) == theirs["after"]


@pytest.mark.parametrize("rounding", [False, True])
@pytest.mark.parametrize("replace", [False, True])
def test_interpreted_and_compiled_draws_agree(rounding, replace):
    bounds, sizes = np.array([1, 9, 70000, 2**31 - 1]), np.array([1, 9, 900, 40])
    outcomes = []
    for form in (twister.fill_samples.interpreted, twister.fill_samples.compiled):
        state, out = twister.seeded_state(5), np.empty(sizes.sum(), np.int32)
        form(state, rounding, replace, bounds, sizes, out)
        outcomes.append((state.tolist(), out.tolist()))

    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("kind", KINDS)
def test_a_script_can_be_ported_half_way(r, kind):
    start = "function(kind) {set.seed(3, sample.kind = kind); runif(5); .Random.seed}"
    finish = 'function(state) {assign(".Random.seed", state, globalenv()); sample(50)}'
    whole = "function(kind) {set.seed(3, sample.kind = kind); runif(5); sample(9); sample(50)}"

    set_seed(Stream.from_r(r(start, kind)))
    get_stream().indices(9, 9)

    assert r(finish, get_stream().to_r()).tolist() == r(whole, kind).tolist()


@pytest.mark.parametrize("seed", [2**31, -(2**31), float("nan"), "1", None, True])
def test_bad_seed_is_refused_and_the_stream_kept(seed):
    before = get_stream().copy()
    with pytest.raises(InputError, match="`seed` must be a number from"):
        set_seed(seed)
    assert get_stream() == before


@pytest.mark.parametrize("state", [[10403, 624], [10407] + [1] * 625, [10403, 624] + [0] * 624])
def test_other_generators_states_are_refused(state):
    with pytest.raises(InputError, match=r"\.Random\.seed"):
        Stream.from_r(state)


def test_stream_pickles():
    stream = Stream(4, "Rounding")
    stream.uniforms(3)
    assert pickle.loads(pickle.dumps(stream)) == stream


def test_the_far_tails_of_the_normal_are_rs_in_both_forms(r):
    uniforms = np.array([0, 1e-9, 0, 1e-3, 0.01, 0.5, 0.3, 0.5, 0.97, 0.5, 1 - 1e-9, 1 - 1e-5])
    theirs = r(
        "function(u) qnorm((floor(u[c(TRUE, FALSE)] * 2^27) + u[c(FALSE, TRUE)]) / 2^27)", uniforms
    )
    for form in (fill_normals.interpreted, fill_normals.compiled):
        out = np.empty(6)
        form(uniforms, out)
        assert out.tolist() == theirs.tolist()
