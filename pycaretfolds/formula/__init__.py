"""R's model formulas: parsing, term algebra, an allow-list interpreter and model matrices."""
