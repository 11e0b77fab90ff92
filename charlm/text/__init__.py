"""Documents -> tokens, and tokens -> text."""
