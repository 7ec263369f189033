"""How far our floats may be from R's, and why. Gaps are absolute up to 1 and relative above.

Rows, names and the random stream have no tolerance.
"""

#: The same arithmetic in another order, or through another BLAS.
EXACT = 1e-8

#: The one-pass linear shortcut against a refit, in units of the response's sd. Its error bound
#: allows a tenth of this.
SHORTCUT = 1e-9

#: Under separation 1 - mu keeps about four digits, and merely reordering the rows moves a glm's
#: coefficients in R by more than EXACT. Fitted means and deviance still meet that.
SEPARATED = 1e-6

#: Yeo-Johnson's lambda comes from a search that stops within about 1e-4 of the optimum.
YEO_JOHNSON = 1e-4

#: Where a fit magnifies rounding: glmnet on duplicate columns or separable classes, whose answer
#: moves this far in R when the rows are reordered, or a column that Box-Cox all but flattens.
ILL_CONDITIONED = 1e-3

#: R's pls loses digits on a column that varies millions of times more than the rest.
LOST_DIGITS = 1e-2
