"""verify neither depends on nor disturbs the user's own R."""

import pytest

pytestmark = pytest.mark.live

VERIFY = """
        import warnings
        import numpy as np, pandas as pd
        import pycaretfolds as p, r_compat

        warnings.simplefilter("ignore", p.CaretWarning)
        data = pd.DataFrame({"y": p.rnorm(40, seed=1), "x": p.runif(40, seed=2)})
        data["g"] = pd.Categorical(np.resize([0.5, 100000.0, 2.0], 40))
        data["won"] = np.where(data["y"] > 0, "yes", "no")
        control = p.trainControl("cv", 2)
        for function, *arguments, options in [
            (p.train, "y ~ x + g", data, "lm", {"trControl": control}),
            (p.train, "won ~ x + g", data, "glm", {"trControl": control}),
            (p.kfoldLM, data, 2, "y ~ x + g", {}),
            (p.lm, "y ~ I(pi * x) + g", data, {}),
            (p.summary, p.glm("won ~ x + g", "binomial", data), {}),
            (p.dummyVars, "~ g", data, {}),
            (p.createFolds, data["y"], 3, {}),
        ]:
            r_compat.verify(function, *arguments, **options).raise_for_mismatch()
        assert "0.5" in str(r_compat.lm("y ~ I(x + 0.5)", data))
"""


def test_the_folders_profile_and_saved_workspace_are_not_read(run_python, in_r, tmp_path):
    (tmp_path / ".Rprofile").write_text("file.create('ran'); options(scipen = 100)\n")
    in_r("function(path) {saved <- 1; save(saved, file = path)}", str(tmp_path / ".RData"))
    done = run_python(f"""
        import os
        os.chdir({str(tmp_path)!r})
        import r_compat
        r_compat.doctor()
        r_compat.runif(1, seed=1)
        from rpy2 import rinterface
        print(list(rinterface.evalr("ls(globalenv())")))
    """)

    assert done.stdout == "[]\n"
    assert not (tmp_path / "ran").exists()


def test_an_r_that_the_user_started_changes_nothing_and_is_left_as_it_was(run_python):
    script = """
        from rpy2.robjects import r

        r('''
            options(
              contrasts = c("contr.sum", "contr.helmert"), scipen = 100, digits = 3, OutDec = ",",
              na.action = "na.fail", warn = 2, width = 30, show.signif.stars = FALSE
            )
            RNGkind("Wichmann-Hill", "Box-Muller")
            set.seed(5)
            lm <- predict.lm <- print.lm <- lapply <- function(...) stop("masked")
            lockBinding("lm", globalenv())
            makeActiveBinding("binomial", function() stop("masked"), globalenv())
            delayedAssign("predict", stop("evaluated"))
            pi <- 3
            attach(list(glm = lm, is.data.frame = lm), name = "mine", warn.conflicts = FALSE)
            chosen <- names(options())
            state <- function() list(
              options()[chosen], search(), ls(globalenv(), all.names = TRUE), .Random.seed, pi, lm,
              bindingIsLocked("lm", globalenv()), bindingIsActive("binomial", globalenv())
            )
            before <- NULL
            before <- state()
        ''')
    """
    ending = """
        print(r("identical(state(), before)")[0])
    """
    assert run_python(script + VERIFY + ending).stdout.endswith("True\n")


def test_caret_may_be_detached_and_options_set_after_the_first_call(run_python):
    script = """
        import r_compat
        r_compat.runif(1)
        from rpy2 import rinterface
        rinterface.evalr('detach("package:caret"); options(scipen = -5); z <- 1:40')
    """
    ending = """
        try:
            r_compat.lm("y ~ z", data)
        except (r_compat.RError, p.InputError):
            print(rinterface.evalr('"package:caret" %in% search()')[0])
    """
    assert run_python(script + VERIFY + ending).stdout == "False\n"
