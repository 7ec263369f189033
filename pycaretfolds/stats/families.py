"""R's error distributions, and the `family` option that picks one and its link."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.printable import Printable
from pycaretfolds.stats import likelihoods
from pycaretfolds.stats.links import LINKS, Curve, Link

# Stands in for an outcome of 0 inside a logarithm, whose product with 0 is then 0.
_TINY = 1e-100


@dataclass(frozen=True)
class Distribution:
    """What iterative reweighting needs to know about an outcome."""

    statsmodels: str
    default_link: str
    variance: Curve
    #: From the outcomes, what gives each row's deviance at some means.
    deviance: Callable[[FloatArray], Curve]
    #: None for a quasi family, which has no likelihood.
    log_likelihood: likelihoods.LogLikelihood | None
    #: The means to start from, from outcomes and weights.
    start: Callable[[FloatArray, FloatArray], Any] = lambda y, weights: y
    outcomes: str = "numbers"
    allows_outcome: Curve = np.isfinite
    allows_mean: Curve = np.isfinite
    estimates_dispersion: bool = True


def _y_log_ratio(y: FloatArray, mu: FloatArray) -> Any:
    return y * np.log(np.maximum(y, _TINY) / mu)


def _binomial_deviance(y: FloatArray) -> Curve:
    failures = 1 - y
    if not np.count_nonzero(y * failures):  # then one of the two terms is zero
        return lambda mu: -2 * np.log(np.abs(failures - mu))
    return lambda mu: 2 * (_y_log_ratio(y, mu) + _y_log_ratio(failures, 1 - mu))


_BINOMIAL = Distribution(
    "Binomial",
    "logit",
    variance=lambda mu: mu * (1 - mu),
    deviance=_binomial_deviance,
    log_likelihood=likelihoods.binomial,
    start=lambda y, weights: (weights * y + 0.5) / (weights + 1),
    outcomes="two classes, or numbers from 0 to 1",
    allows_outcome=lambda y: (y >= 0) & (y <= 1),
    allows_mean=lambda mu: (mu > 0) & (mu < 1),
    estimates_dispersion=False,
)
_POISSON = Distribution(
    "Poisson",
    "log",
    variance=lambda mu: mu,
    deviance=lambda y: lambda mu: 2 * (_y_log_ratio(y, mu) - (y - mu)),
    log_likelihood=likelihoods.poisson,
    start=lambda y, weights: y + 0.1,
    outcomes="numbers of at least 0",
    allows_outcome=lambda y: y >= 0,
    allows_mean=lambda mu: mu > 0,
    estimates_dispersion=False,
)
DISTRIBUTIONS = {
    "gaussian": Distribution(
        "Gaussian",
        "identity",
        variance=np.ones_like,
        deviance=lambda y: lambda mu: (y - mu) ** 2,
        log_likelihood=likelihoods.gaussian,
    ),
    "binomial": _BINOMIAL,
    "poisson": _POISSON,
    "Gamma": Distribution(
        "Gamma",
        "inverse",
        variance=np.square,
        deviance=lambda y: lambda mu: -2 * (np.log(y / mu) - (y - mu) / mu),
        log_likelihood=likelihoods.gamma,
        outcomes="numbers above 0",
        allows_outcome=lambda y: y > 0,
        allows_mean=lambda mu: mu > 0,
    ),
    "inverse.gaussian": Distribution(
        "InverseGaussian",
        "1/mu^2",
        variance=lambda mu: mu**3,
        deviance=lambda y: lambda mu: (y - mu) ** 2 / (y * mu**2),
        log_likelihood=likelihoods.inverse_gaussian,
        outcomes="numbers above 0",
        allows_outcome=lambda y: y > 0,
    ),
    "quasibinomial": replace(_BINOMIAL, log_likelihood=None, estimates_dispersion=True),
    "quasipoisson": replace(_POISSON, log_likelihood=None, estimates_dispersion=True),
}


@dataclass(frozen=True, repr=False)
class Family(Printable):
    """A glm's distribution and link, by R's names. ``binomial()`` and its like make one."""

    name: str
    link_name: str

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS[self.name]

    @property
    def link(self) -> Link:
        return LINKS[self.link_name]

    @property
    def is_binomial(self) -> bool:
        """Whether the outcome is a share of successes, as in the quasibinomial family too."""
        return self.distribution.statsmodels == "Binomial"

    @property
    def is_least_squares(self) -> bool:
        return self.name == "gaussian" and self.link_name == "identity"

    def __str__(self) -> str:
        return f"\nFamily: {self.name} \nLink function: {self.link_name} \n"


def _with_link(name: str, link: object) -> Family:
    return Family(name, one_of("link", link, LINKS))


@public
def binomial(link: str = "logit") -> Family:
    """The family for two classes or shares. Other links: "probit", "cloglog", "cauchit", "log".

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("binomial", link)


@public
def quasibinomial(link: str = "logit") -> Family:
    """The binomial family with an estimated dispersion, and so with no likelihood.

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("quasibinomial", link)


@public
def poisson(link: str = "log") -> Family:
    """The family for counts. Other links: "sqrt", "identity".

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("poisson", link)


@public
def quasipoisson(link: str = "log") -> Family:
    """The Poisson family with an estimated dispersion, and so with no likelihood.

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("quasipoisson", link)


@public
def gaussian(link: str = "identity") -> Family:
    """The family for numbers of constant variance. Other links: "log", "inverse".

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("gaussian", link)


@public
def Gamma(link: str = "inverse") -> Family:
    """The family for positive numbers whose sd grows with the mean. Also "log", "identity".

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("Gamma", link)


@public
def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """The family whose variance is the mean cubed. Other links: "inverse", "log", "identity".

    Parameters
    ----------
    link : str
        The name of the link function.
    """
    return _with_link("inverse.gaussian", link)


MAKERS = (binomial, quasibinomial, poisson, quasipoisson, gaussian, Gamma, inverse_gaussian)


def as_family(family: object) -> Family:
    """Read a family, its function or R's name for it, or a statsmodels family or family class."""
    if isinstance(family, Family):
        return family
    for maker in MAKERS:
        if family is maker:
            return maker()
    if isinstance(family, str):
        name = one_of("family", family.replace("_", "."), DISTRIBUTIONS)
        return Family(name, DISTRIBUTIONS[name].default_link)

    from statsmodels.genmod import families

    for name, distribution in DISTRIBUTIONS.items():
        twin = getattr(families, distribution.statsmodels)
        if family is twin:
            return as_family(name)
        if type(family) is twin:
            return Family(name, _link_name(getattr(family, "link", None), families.links))
    rule = f"one of {quote_list(DISTRIBUTIONS)}, or statsmodels' family of that kind"
    raise argument_error("family", rule, family)


def _link_name(link: Any, links: Any) -> str:
    # Most of statsmodels' links inherit from Logit, so only the nearest named class counts.
    # Its older lower-case spellings inherit from the class they stand for.
    nearest = next(
        kind for kind in type(link).__mro__ if not kind.__name__.islower() or kind is object
    )
    for name, known in LINKS.items():
        if nearest is getattr(links, known.statsmodels):
            return name
    raise InputError(
        f"`family` must have a link that R has, but it has {type(link).__name__}. Use one of "
        f"statsmodels' {quote_list((known.statsmodels for known in LINKS.values()), len(LINKS))}."
    )
