"""caret's splitters, the containers they return, and their scikit-learn forms."""
