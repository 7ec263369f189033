"""`audit` on scripts that go wrong, that try it hard, or that hold what cannot be ported."""

import ast
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import pycaretfolds
import r_compat
from pycaretfolds import InputError
from pycaretfolds.cli.main import main
from r_compat.auditing.watched import python_name
from r_compat.checking.mirrored import MIRRORED

HERE = Path(__file__).parent
live = pytest.mark.live


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audited(code, **options):
    Path("script.R").write_text(code, "utf-8")
    return r_compat.audit("script.R", **options)


def outline(result):
    return [(call.line, call.function, call.verdict) for call in result.calls]


def written_outcomes(folder):
    """Run the written tests in this process, where a function can be broken."""
    path = Path(folder, "test_script.py").absolute()
    exec(compile(path.read_text("utf-8"), path, "exec"), found := {"__file__": str(path)})
    outcomes = []
    for name, test in found.items():
        for mark in getattr(test, "pytestmark", ()) if name.startswith("test_") else ():
            for call in mark.args[1]:
                try:
                    test(call)
                    outcomes.append("passed")
                except AssertionError:
                    outcomes.append("failed")
    return outcomes


def test_every_mirrored_function_is_called_by_a_script():
    """With test_audit_scripts.py, this fails for a twin that cannot be audited."""
    text = "".join(path.read_text() for path in (HERE / "scripts").rglob("*.R"))
    called = set(map(python_name, re.findall(r"([\w.]+)\(", text)))
    assert set(MIRRORED) - called == {"kfoldLM"}  # R has no such function


@live
def test_a_broken_function_fails_the_audit_and_the_written_tests(monkeypatch):
    code = "set.seed(1)\nrunif(2)\nfit <- lm(mpg ~ wt, mtcars)\ncoef(fit)\nsample(9)"
    assert audited(code, tests="out")
    assert written_outcomes("out") == ["passed"] * 5

    lm, runif = pycaretfolds.lm, pycaretfolds.runif
    monkeypatch.setattr(pycaretfolds, "lm", lambda formula, data: lm(formula, data.iloc[1:]))
    monkeypatch.setattr(pycaretfolds, "runif", lambda n: runif(n + 1)[:n])
    result = audited(code)
    assert [call.verdict for call in result.calls] == ["match", *["mismatch"] * 3, "match"]
    assert "random stream afterwards" in result.calls[1].reason
    assert "1 draw ahead" in result.calls[1].reason
    assert "coefficients, at (Intercept): Python has 37." in result.calls[2].reason
    assert written_outcomes("out") == ["passed", *["failed"] * 3, "passed"]

    monkeypatch.setattr(pycaretfolds, "sample", lambda x: 1 / 0)
    assert "Python raised ZeroDivisionError" in audited("sample(9)").calls[0].reason


@live
def test_what_cannot_be_replayed_is_unsupported_with_the_reason():
    result = audited("""suppressMessages(library(caret))
        worst <- function(data, lev, model) c(Worst = max(abs(data$obs - data$pred)))
        fit <- train(mpg ~ wt, mtcars, "lm", metric = "Worst", maximize = FALSE,
                     trControl = trainControl("cv", 2, summaryFunction = worst))
        predict(fit, mtcars)
        smooth <- loess(mpg ~ wt, mtcars)
        predict(smooth)
        lm(mpg ~ wt, mtcars, singular.ok = FALSE)
        lm(mpg ~ rev(wt), mtcars)
        train(mpg ~ wt, mtcars, "null", trControl = trainControl("none"))
        changed <- lm(mpg ~ wt, mtcars)
        changed$coefficients[1] <- 0
        predict(changed, mtcars)
        try(lm(mpg ~ nothing, mtcars), silent = TRUE)
        parallel::mclapply(1:2, function(n) runif(n), mc.cores = 2)
        options(contrasts = c("contr.sum", "contr.poly"))
        lm(mpg ~ factor(cyl), mtcars)
        RNGkind("L'Ecuyer-CMRG")
        runif(1)""")
    reasons = {call.line: call.reason for call in result.calls if call.verdict != "match"}
    expected = {
        3: "`summaryFunction` is written in R, as 'worst'",
        5: "result of train at line 3",
        6: "does not have stats::loess",
        7: "result of loess at line 6",
        8: "'singular_ok' is not supported",
        9: "rev",
        10: "method 'null' is not supported",
        13: "not the unchanged result",
        14: "R stopped in this call",
        15: "forked worker",
        17: "options(contrasts)",
        19: "generator",
    }
    assert list(reasons) == list(expected)
    assert all(words in reasons[line] for line, words in expected.items()), reasons
    assert {call.verdict for call in result.calls} == {"match", "unsupported"}
    assert not result


@live
def test_arguments_are_evaluated_once_and_the_session_looks_untouched():
    Path(".Rprofile").write_text("greeting <- 'from the profile'\n")
    code = """turns <- 0
        batch <- function() { turns <<- turns + 1; cat("batch\\n"); mtcars[sample(32, 20), ] }
        set.seed(1)
        fit <- lm(mpg ~ wt, data = batch(), weights = runif(20), subset = sample(20, 15))
        fit
        closeAllConnections()
        invisible(coef(fit))
        print(list(turns, runif(1), greeting, ls(), search(), commandArgs(TRUE), sys.nframe()))
        Sys.getenv(c("R_PROFILE_USER", "PYCARETFOLDS_AUDIT"))
        warning("last")"""
    result = audited(code, args=["a b", "--flag"])
    plain = subprocess.run(["Rscript", "script.R", "a b", "--flag"], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (plain.stdout, plain.stderr)
    names = ["set.seed", "sample", "runif", "sample", "lm", "coef", "runif"]
    assert [call.function for call in result.calls] == names
    assert result


@live
def test_lines_of_equal_calls_and_calls_that_packages_make():
    Path("more.R").write_text("runif(1)\n\nrunif(1)\n")
    result = audited("""draw <- function() runif(1)
        runif(1)
        x <- draw(); y <- runif(1)
        for (i in 1:2) {
          runif(1)
          runif(1)
        }
        source("more.R")
        fit <- step(lm(formula = mpg ~ wt + drat, data = mtcars), trace = 0)
        z <- c(summary(mtcars), diff(1:3), jitter(1:3), t.test(1:5), plot(fit, 1))
        vapply(list(fit), nobs, 0)
        fitter <- stats::lm
        fitter(mpg ~ 1, mtcars)
        eval(parse(text = "rnorm(1)"))""")
    assert [(call.file, call.line, call.function) for call in result.calls] == [
        *[("script.R", line, "runif") for line in (2, 1, 3, 5, 6, 5, 6)],
        *[("more.R", line, "runif") for line in (1, 3)],
        *[("script.R", 9, "lm"), ("script.R", 9, "step"), ("script.R", 11, "nobs")],
        *[("script.R", 13, "lm"), ("script.R", 14, "rnorm")],
    ]
    assert result
    assert re.search(r"\n +5  runif x 2 +match +runif\(1\)\n", str(result))


@live
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("stop('no data')", "no data"),
        ("x <- )", "unexpected ')'"),
        ("quit(status = 3)", "status 3"),
    ],
)
def test_a_script_that_stops_reports_the_calls_so_far(ending, message):
    result = audited(f"try(stop('caught'), TRUE)\nrunif(1)\n{ending}\nrnorm(1)")
    assert outline(result) == [(2, "runif", "match")]
    assert message in result.error
    assert message in str(result)
    assert not result


@live
def test_a_script_that_goes_on_after_an_error():
    result = audited("""options(error = expression(NULL))
        stop("first"); runif(1)
        set.seed(1); fit <- lm(mpg ~ wt, mtcars, subset = sample(32, 20))""")
    assert outline(result) == [(3, name, "match") for name in ("set.seed", "sample", "lm")]


@live
def test_a_method_called_by_name_is_not_taken_for_its_generic():
    result = audited("""fit <- glm(am ~ wt, binomial, mtcars)
        summary.glm(fit)
        summary.lm(fit)
        residuals.lm(fit)
        confint.default(fit)""")
    verdicts = ["match", "match", "unsupported", "unsupported", "match"]
    assert [call.verdict for call in result.calls] == verdicts
    assert "calls summary.lm, where pycaretfolds would do as summary.glm" in result.calls[2].reason
    assert result.calls[4].python == "confint_default(fit)"


@live
def test_generics_that_kernlab_masks():
    result = audited("""suppressMessages({library(caret); library(kernlab)})
        x <- as.matrix(mtcars[3:6])
        predict(preProcess(x, "BoxCox"), x[1:3, ])
        coef(glmnet::glmnet(x, mtcars$mpg), 0.5)
        predict(MASS::qda(I(mpg > 20) ~ wt, mtcars), mtcars)
        predict(ksvm(Species ~ ., iris, prob.model = TRUE), iris, "probabilities")
        summary(train(x, mtcars$mpg, ntree = 2, trControl = trainControl("none")))""")
    assert result, str(result)
    assert result.calls[3].python == "coef(object, s=0.5)"
    assert result.calls[-1].function == "train"  # R's summary only lists the forest's parts


@live
def test_a_tibble_that_garbles_gbm_in_r_is_a_mismatch():
    result = audited("""suppressMessages(library(caret))
        x <- iris[4:5]
        fit <- train(x, iris[[3]], "gbm", verbose = FALSE, trControl = trainControl("none"))
        predict(fit, x)
        predict(fit, tibble::as_tibble(x))""")
    assert [call.verdict for call in result.calls] == ["match", "match", "mismatch"]


@live
def test_a_matrix_from_the_workspace():
    result = audited("""y <- mtcars$mpg; max <- mtcars$drat
        x <- unname(as.matrix(mtcars[3:4])); m <- as.matrix(mtcars[6:7])
        fit <- lm(y ~ x + m * max)
        anova(fit); summary(fit); confint(fit); predict(fit)
        step(lm(y ~ x + m[, 1:2] + max), trace = 0)
        glm(cbind(gear, carb) ~ x, binomial, mtcars)
        counts <- as.matrix(mtcars[10:11]); coef(glm(counts ~ max, binomial))""")
    assert result, str(result)
    assert result.calls[0].python.startswith('lm("y ~ cbind(`1` = x1, `2` = x2) + cbind(wt = mwt')
    clash = audited("x <- diag(4)[, 1:2]; x1 <- 1:4\nlm(c(1, 3, 2, 5) ~ x + x1)").calls[0]
    assert "to a variable and to a column of a matrix" in clash.reason


@live
def test_what_r_has_and_we_lack_is_named():
    result = audited("""suppressMessages(library(caret))
        lm(cbind(mpg, hp) ~ wt, mtcars)
        e1071::naiveBayes(Survived ~ ., Titanic)
        rfe(iris[1:4], iris[[5]], 2, rfeControl = rfeControl(ldaFuncs, method = "cv", number = 2))
        summary(train(mpg ~ ., mtcars, "pls", trControl = trainControl("none"))$finalModel)""")
    reasons = [call.reason for call in result.calls if call.verdict == "unsupported"]
    expected = ["one outcome", "table of counts", "caret::ldaFuncs", "only prints"]
    assert all(words in reason for words, reason in zip(expected, reasons, strict=True)), reasons


@live
def test_a_seed_alone_is_no_pass():
    result = audited("set.seed(1)\nx <- rexp(3)")
    assert outline(result) == [(1, "set.seed", "match")]
    assert not result
    assert "but for set.seed" in result.verdict


@live
def test_a_script_as_windows_saves_it():
    Path("my analysis").mkdir()
    path = Path("my analysis", "week 1 (é).R")
    path.write_bytes(
        "# données\r\n\r\nfit <- lm(mpg ~ wt,\r\n\tmtcars)\r\ncoef(fit)".encode("cp1252")
    )
    result = r_compat.audit(path, tests="out")
    assert outline(result) == [(3, "lm", "match"), (5, "coef", "match")]
    assert Path("out", "test_week_1_.py").is_file()


@live
def test_text_outside_ascii_in_the_c_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    result = audited('sample(c("é", "b"))\nlm(y ~ g, data.frame(y = 1:6, g = c("é", "B", "a")))')
    assert result, str(result)
    assert result.calls[0].python == 'sample(["é", "b"])'
    assert 'set_collation("C")' in result.notes[0]


@live
def test_groups_keep_their_numbers_in_the_line_that_is_shown():
    result = audited("n <- 2\ngroup <- sample(n, 9, TRUE, c(0.7, 0.3))")
    assert result
    assert result.calls[0].python == "sample([1, 2], size=9, replace=True, prob=[0.7, 0.3])"


@live
def test_a_list_shows_the_scripts_names():
    result = audited("""a <- lm(mpg ~ wt, mtcars); b <- lm(mpg ~ hp, mtcars)
        loadNamespace("caret")
        predict(list(first = a, second = b), mtcars)""")
    assert result
    assert result.calls[-1].python == 'predict({"first": a, "second": b}, mtcars)'


@live
def test_text_from_the_script_stays_data():
    result = audited(
        """`x); open('ran', 'w'); (` <- data.frame(y = c(1, 3, 2, 5), z = 1:4)
        names(`x); open('ran', 'w'); (`)[2] <- "<script>\\"\\"\\"\\\\"
        lm(y ~ ., `x); open('ran', 'w'); (`)
        sample(c("\\"); open('ran', 'w') #", "a\\nb {x}", "<img src=x>"))
        expand.grid(`a=open('ran', 'w'),b` = 1:2, lambda = 1)
        stop("<script>")""",
        tests="out",
    )
    assert [call.verdict for call in result.calls] == ["match"] * 3
    for source in [*(call.python for call in result.calls), Path("out/test_script.py").read_text()]:
        assert "open" not in {getattr(node, "id", "") for node in ast.walk(ast.parse(source))}
    assert written_outcomes("out") == ["passed"] * 3
    result.save("page.html")
    assert not re.search("<script|<img", Path("page.html").read_text("utf-8"))
    assert not Path("ran").exists()


@live
def test_a_loop_stores_its_table_once():
    code = """set.seed(1)
        d <- as.data.frame(matrix(rexp(20000), 1000))
        for (i in 1:{turns}) {{
          model.matrix(~ 1, d[-i, ])
          sample(1000, i)
        }}"""
    sizes = []
    for turns in (1, 100):
        assert len(audited(code.format(turns=turns), tests="out").calls) == 2 * turns + 1
        sizes.append(Path("out/test_script.rds").stat().st_size)
    assert sizes[1] < 4 * sizes[0]
    assert Path("out/test_script.py").read_text().count("def test_") == 3
    assert written_outcomes("out") == ["passed"] * 201


def test_a_folder_that_no_audit_made_is_left_alone():
    Path("out").mkdir()
    Path("out/test_script.py").write_text("mine")
    for folder, words in (("out", "no audit made it"), ("out/test_script.py", "it is a file")):
        with pytest.raises(InputError, match=words):
            audited("file.create('ran')", tests=folder)
    Path("out/.pycaretfolds-audit").touch()
    with pytest.raises(InputError, match="is not the audit of"):
        audited("file.create('ran')", tests="out")
    assert Path("out/test_script.py").read_text() == "mine"
    assert not Path("ran").exists()


def test_a_missing_script_or_r_is_bad_input(monkeypatch):
    ran = CliRunner().invoke(main, ["audit", "absent.R"])
    assert (ran.exit_code, "There is no such file" in ran.output) == (2, True)
    monkeypatch.setenv("R_HOME", os.getcwd())
    with pytest.raises(r_compat.RUnavailableError, match="Install it"):
        audited("runif(1)")


@live
def test_the_command():
    def run(code, *options):
        Path("script.R").write_text(code)
        command = [sys.executable, "-m", "pycaretfolds", "audit", "script.R", *options]
        return subprocess.run(command, capture_output=True, text=True)

    ran = run("cat('hello\\n'); x <- runif(2)", "--json", "--tests", "out", "--report", "a.html")
    call = json.loads(ran.stdout)["calls"][0]
    assert ran.returncode == 0
    assert [call[key] for key in ("function", "line", "verdict", "python")] == [
        *("runif", 1, "match", "runif(2)")
    ]
    assert all(words in ran.stderr for words in ("Running script.R", "hello", "script's data"))
    assert "The one call matches" in Path("a.html").read_text("utf-8")

    ran = run("summary(1:3)")
    assert (ran.returncode, ran.stdout.split()[0]) == (1, "Min.")
    assert "No call to a function that pycaretfolds mirrors" in ran.stdout


@live
@pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_r_behind(number):
    Path("script.R").write_text("""cat(Sys.getpid(), file = "draft"); file.rename("draft", "pid")
        repeat tryCatch(Sys.sleep(1), interrupt = identity)""")
    command = [sys.executable, "-m", "pycaretfolds", "audit", "script.R"]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    ) as process:
        while not Path("pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(30) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
