"""One interface to files, on a disk or in a bucket."""
