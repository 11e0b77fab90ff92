"""Text -> scores under a model."""
