"""Rank eight scikit-learn classifiers on the same stratified folds of the Titanic's passengers."""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pycaretfolds import read_table, resamples, train, trainControl
from pycaretfolds.plots import save_plot

FORMULA = "Survived ~ Pclass + Sex + Age + Fare + Alone"


def passengers():
    table = read_table(Path(__file__).parent / "data" / "titanic.csv", na=["NA", ""])
    return table.assign(
        Survived=table["Survived"].astype("category"),  # 0 and 1 would mean regression
        Alone=(table["SibSp"] + table["Parch"] == 0).astype(int),
    )


def classifiers(trees):
    return {
        "forest": RandomForestClassifier(trees),
        "tree": DecisionTreeClassifier(),
        "logistic": LogisticRegression(),
        "linear SVM": LinearSVC(),
        "knn": KNeighborsClassifier(),
        "naive Bayes": GaussianNB(),
        "perceptron": Perceptron(),
        "SGD": SGDClassifier(),
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=1, help="sets of folds")
    parser.add_argument("--trees", type=int, default=100, help="size of the forest")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", metavar="FILE", help="draw the accuracies to this file")
    options = parser.parse_args(arguments)

    data = passengers()
    models = {
        name: train(
            FORMULA,
            data,
            classifier,
            # Missing ages get the median of the training rows, so nothing held out leaks in.
            preProcess=["medianImpute", "center", "scale"],
            na_action="na.pass",
            trControl=trainControl("repeatedcv", options.folds, options.repeats),
            seed=options.seed,  # one seed, so one set of folds
        )
        for name, classifier in classifiers(options.trees).items()
    }

    compared = resamples(models)
    accuracy = compared.scores("Accuracy")
    ranking = accuracy.agg(["mean", "std"]).T.sort_values("mean", ascending=False)
    print(f"Accuracy over {len(accuracy)} folds\n{ranking.round(3)}\n")

    logistic = models["logistic"].finalModel
    coefficients = pd.Series(logistic.coef_[0], logistic.feature_names_in_)
    print(f"Log odds of surviving, per standard deviation\n{coefficients.round(2).to_string()}")

    if options.plot:
        save_plot(compared, options.plot, metric="Accuracy")
    return ranking, coefficients


if __name__ == "__main__":
    main()
