"""A stream -> batches of documents, with one reader for each format."""
