"""A crawl -> the documents that are worth training on, and a verdict on each."""
