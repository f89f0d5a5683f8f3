"""Whole jobs, from a study or a file to a result. Pages, commands and notebooks all call these."""
