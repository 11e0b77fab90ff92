"""What counts as a word, a sentence and the same spelling, as regular expressions."""
