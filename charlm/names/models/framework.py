"""TensorFlow and Keras, without their start-up chatter. Import them from here."""

import os

from charlm.errors import needing_extra

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself at any log level, and compiled steps do not use it.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

with needing_extra("names", "Training a name model, or using a window model,"):
    import keras
    import tensorflow as tf

tf.get_logger().setLevel("ERROR")

__all__ = ["keras", "tf"]
