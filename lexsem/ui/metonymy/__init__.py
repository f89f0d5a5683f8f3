"""The controls and sections of the Metonymy page."""
