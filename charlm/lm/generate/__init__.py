"""A model and prompts -> samples."""
