"""Reading rows and columns for a model: what `train` and the direct calls share."""
