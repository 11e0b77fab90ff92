"""N-gram language models of text."""
