"""Sequences -> trained weights, with TensorFlow."""
