"""Does k-fold cross-validation estimate error better than one hold-out of n/k rows?

Blum, Kalai and Langford (1999) prove that it is never worse, for the classifier that picks one of
the k fitted models at random. Each trial draws n of scikit-learn's digits and fits an RBF SVM per
fold. A model's error on all the digits that were not drawn stands in for its true error.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from pycaretfolds import createFolds, sample, set_seed, train, trainControl
from pycaretfolds.plots import offscreen_axes


def gaps(x, y, drawn, k):
    """Return estimated less true error, for one hold-out and for k-fold."""
    # The theorem is about plain folds, so give every row the same label to balance on.
    folds = createFolds(["row"] * len(drawn), k)
    # Each model predicts its own fold and the rows never drawn.
    splits = [(drawn[kept], np.append(drawn[held], -drawn)) for kept, held in folds.splits()]
    pred = train(x, y, SVC(), folds=splits, trControl=trainControl(savePredictions="final")).pred
    is_wrong, is_drawn = pred["pred"] != pred["obs"], pred["rowIndex"].isin(drawn)
    estimated = is_wrong[is_drawn].groupby(pred["Resample"], observed=True).mean()
    true = is_wrong[~is_drawn].groupby(pred["Resample"], observed=True).mean()
    by_fold = estimated - true
    return {"hold-out": by_fold.iloc[0], "k-fold": by_fold.mean()}


def draw(means, errors, path):
    ax = offscreen_axes()
    for name, marker in zip(means, "so", strict=True):
        ax.errorbar(means.index, means[name], errors[name], marker=marker, capsize=3, label=name)
    ax.set(xscale="log", xlabel="k (the hold-out has n/k rows)", ylim=(0, None))
    ax.set_ylabel("Mean |estimated − true error|, percentage points")
    ax.set_xticks(means.index, map(str, means.index))
    ax.minorticks_off()
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(title="± 1 standard error", frameon=False)
    ax.figure.savefig(path, dpi=200)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="samples to draw")
    parser.add_argument("--rows", type=int, default=200, help="n, the rows in each sample")
    parser.add_argument("--k", type=int, nargs="+", default=[2, 3, 5, 10, 20])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", metavar="FILE", help="draw the gaps to this file")
    options = parser.parse_args(arguments)

    x, digit = load_digits(return_X_y=True)
    y = pd.Categorical(digit)
    set_seed(options.seed)
    samples = [sample(len(y), options.rows) for _ in range(options.trials)]
    runs = pd.DataFrame([{"k": k, **gaps(x, y, drawn, k)} for drawn in samples for k in options.k])

    sizes = (100 * runs.set_index("k").abs()).groupby("k")
    means, errors = sizes.mean(), sizes.sem()
    print(f"Mean |estimated - true error| in percentage points, over {options.trials} trials")
    print(means.map("{:.2f} ± ".format) + errors.map("{:.2f}".format))
    if options.plot:
        draw(means, errors, options.plot)
    return runs


if __name__ == "__main__":
    main()
