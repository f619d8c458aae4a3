"""Each pipeline as a list of stages."""
