"""Whole-process timings beside the peers. See docs/performance.md."""
