"""A study written up as one HTML file. See docs/report.md."""
