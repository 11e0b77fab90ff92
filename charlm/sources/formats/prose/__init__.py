"""The formats of running text: plain files, web pages and crawls."""
