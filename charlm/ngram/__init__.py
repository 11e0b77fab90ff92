"""The counting kernel: streams of ids -> sorted ranges of windows."""
