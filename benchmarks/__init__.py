"""Timings, side by side in one run. See docs/speed.md."""
