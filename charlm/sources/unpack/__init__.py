"""A file's bytes -> streams and blocks of lines, through compression and archives."""
