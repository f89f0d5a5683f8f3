"""The sections of the Verb classes page."""
