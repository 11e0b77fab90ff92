"""Address -> hashed files: on a disk, on S3, downloaded or built in."""
