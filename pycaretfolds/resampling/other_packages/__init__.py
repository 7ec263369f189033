"""How caTools, dplyr and rsample split rows."""
