"""The solver, to the last bit, whatever its cache holds."""

import _thread
import threading
import time
import tracemalloc

import numpy as np
import pytest

from pycaretfolds.core.compiled import Kernel
from pycaretfolds.core.threads import in_threads, using_threads
from pycaretfolds.models.svm import solver
from pycaretfolds.models.svm.kernel_functions import KernelFunction
from pycaretfolds.models.svm.scaling import Scaling
from pycaretfolds.models.svm.solver import Solver, SolverOptions
from support.datasets import dataset

LINEAR = KernelFunction("linear")
KSVM = """function(x, y, kernel, kpar, C) {
    fit <- kernlab::ksvm(x, y, type = if (all(abs(y) == 1)) "C-svc" else "eps-svr",
        kernel = kernel, kpar = kpar, C = C, scaled = FALSE, fit = FALSE)
    list(b = fit@b, objective = fit@obj, sum = sum(unlist(fit@alphaindex)),
        last = tail(unlist(fit@coef), 9))
}"""


def solve(x, y, function, cost=1.0, megabytes=40):
    own, rows = Solver.on(x, function, SolverOptions(0.001, megabytes, True)), np.arange(len(x))
    is_classes = (np.abs(y) == 1).all()
    return own.separate(rows, y, cost) if is_classes else own.regress(rows, y, cost, 0.1)


def noisy_problem(rows, classes=True):
    random = np.random.RandomState(rows)
    x = random.randn(rows, 5).round(2)
    y = x[:, 0] + x[:, 1] + random.randn(rows)
    order = np.argsort(y, kind="stable")
    return x[order], np.sign(y[order]) if classes else y[order].round(2)


def scaled(values):
    return Scaling.of(values)(values)


@pytest.mark.parametrize(
    ("name", "function", "cost", "expected"),
    [  # kernlab 0.9-33's nSV and b, and the steps that reach them
        ("iris", LINEAR, 1, (16, -0.28821890601251149, 76)),
        ("iris", KernelFunction("radial", 0.5), 1, (38, -0.20467553566531341, 93)),
        ("iris", KernelFunction("polynomial", 0.1, 1, 3), 100, (12, -0.22662952739561287, 313)),
        ("mtcars", KernelFunction("radial", 0.1), 1, (30, 0.092794151191036303, 40)),
        ("unscaled mtcars", LINEAR, 1, (32, -34.355863176257756, 289117)),
    ],
)
def test_kernlabs_values(name, function, cost, expected):
    cars = dataset("mtcars").to_numpy(float)
    x, y = {
        "iris": (scaled(dataset("iris").iloc[50:, :4].to_numpy()), np.repeat([-1.0, 1.0], 50)),
        "mtcars": (scaled(cars[:, 1:]), scaled(cars[:, 0])),
        "unscaled mtcars": (cars[:, 1:], cars[:, 0]),
    }[name]
    machine = solve(x, y, function, float(cost))
    assert (len(machine.rows), machine.threshold, machine.steps) == expected


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize(
    ("function", "kernel", "kpar"),
    [(LINEAR, "vanilladot", {}), (KernelFunction("radial", 0.1), "rbfdot", {"sigma": 0.1})],
)
def test_many_rows_give_rs_bits_with_any_cache(r, monkeypatch, classes, function, kernel, kpar):
    x, y = noisy_problem(1200, classes)
    theirs = r(KSVM, x, y, kernel, kpar, 4)
    monkeypatch.setattr(solver, "_WORK_AT_ONCE", 2**20)  # each pause may narrow the cache
    for megabytes in (40, 1, 0):
        ours = solve(x, y, function, 4.0, megabytes)
        assert (ours.threshold, ours.objective) == (theirs["b"], theirs["objective"])
        assert (ours.rows + 1).sum() == theirs["sum"]
        assert ours.weights[-9:].tolist() == list(theirs["last"])


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("kind", ["polynomial", "sigmoid", "radial", "laplace"])
def test_the_interpreter_gives_the_same_bits(monkeypatch, classes, kind):
    x, y = noisy_problem(16, classes)
    found = []
    for form in ("compiled", "interpreted"):
        monkeypatch.setattr(Kernel, "sized", lambda self, _, form=form: getattr(self, form))
        own = Solver.on(x, KernelFunction(kind, 0.1, 1, 2), SolverOptions(0.001, 40, True))
        machine = solve(x, y, own.function, 8.0)
        found.append(own.decisions(machine, np.arange(16)).tolist())
    assert found[0] == found[1]


def test_memory_stays_within_the_cache():
    x, y = noisy_problem(5000)  # the whole matrix would take 100 MB
    solve(*noisy_problem(1200), LINEAR)
    tracemalloc.start()
    try:
        solve(x, y, KernelFunction("radial", 0.1), megabytes=4)
        assert tracemalloc.get_traced_memory()[1] < 12 * 2**20
    finally:
        tracemalloc.stop()


def test_fits_on_threads_share_the_budget():
    def size(_):
        options = SolverOptions(0.001, 4, True)
        return Solver.on(noisy_problem(2048)[0], LINEAR, options).cache.slots.nbytes

    with using_threads(4):
        assert sum(in_threads(size, range(4))) == size(None) == 4 * 2**20


def test_ctrl_c_stops_a_long_solve():
    solve(*noisy_problem(1200), LINEAR)
    x, y = noisy_problem(40_000)
    pressed = []

    def press():
        pressed.append(time.process_time())
        _thread.interrupt_main()

    threading.Timer(0.2, press).start()
    with pytest.raises(KeyboardInterrupt):
        solve(x, y, LINEAR, 1e4)
    assert time.process_time() - pressed[0] < 1
