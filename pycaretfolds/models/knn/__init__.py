"""k-nearest neighbours, with R's treatment of tied distances and tied votes."""
