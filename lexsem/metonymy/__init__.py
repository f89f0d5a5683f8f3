"""Nissim & Markert (2003), Syntactic Features and Word Similarity for Supervised Metonymy
Resolution: decision lists on role-of-head, and their relaxation through a thesaurus."""
