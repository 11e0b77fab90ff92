"""Everything under an output root -> one HTML page."""
