"""Array routines that know nothing of text: ragged arrays, ranking, drawing, array files."""
