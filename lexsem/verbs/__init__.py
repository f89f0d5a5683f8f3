"""Verb classes after Lapata & Brew (2004): the inventory, the prior and naive Bayes."""
