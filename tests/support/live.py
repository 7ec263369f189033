"""Run the tests' own R code in the embedded R."""

import functools
import os
import warnings

from r_compat import RUnavailableError, RWarning, session

#: The name that tools/with_r.py was given, or "" for the main R.
ENVIRONMENT = os.environ.get("PYCARETFOLDS_ENVIRONMENT", "")
#: caret's methods that the main R cannot run, and the file in environments/ whose R can.
_ENVIRONMENT_OF = {"xgbTree": "xgboost", "nb": "klar"}


def environment_of(method):
    return _ENVIRONMENT_OF.get(method, "")


@functools.cache
def why_no_r():
    """Return the reason R cannot be used, or None."""
    try:
        session.call("invisible")
    except RUnavailableError as error:
        return str(error)
    return None


@functools.cache
def time_without_collecting():
    """caret times its fits, and R's collection of garbage before each timing outlasts them."""
    evaluate("""local({
        timer <- system.time
        formals(timer)$gcFirst <- FALSE
        unlockBinding("system.time", baseenv())
        assign("system.time", timer, baseenv())
        lockBinding("system.time", baseenv())
    })""")


@functools.cache
def first_search_path():
    return run_r("function() search()")


def detach_additions():
    """What one test attaches could mask a function for the next, as recipes does `step`."""
    code = """function(first) {
        for (name in setdiff(search(), first)) detach(name, character.only = TRUE, force = TRUE)
    }"""
    run_r(code, first_search_path())


def evaluate(code):
    return session.call("eval", session.call("str2lang", code), session.call("globalenv"))


def run_r(code, *args, **kwargs):
    """Call the R function written in `code`, under ICU collation and the default sample kind."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RWarning)
        evaluate('{RNGkind(sample.kind = "Rejection"); icuSetCollate(locale = "root")}')
        return session.call(evaluate(code), *args, **kwargs)


def describe_r():
    code = """function() c(
        R = as.character(getRversion()), caret = as.character(packageVersion("caret")),
        generator = paste(RNGkind(), collapse = ", "), collation = paste("ICU", icuGetCollate()))"""
    return run_r(code).to_dict()
