"""Base R's behaviour: the random stream, quantiles, bins, factors, text order and numbers."""
