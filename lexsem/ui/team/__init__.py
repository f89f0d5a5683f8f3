"""The sections of the Team page."""
