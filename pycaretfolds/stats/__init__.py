"""R's `lm` and `glm` with their generics: the one linear-model core."""
