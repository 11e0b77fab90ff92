"""A predictor and constraints -> new names."""
