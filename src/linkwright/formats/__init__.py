"""Documents in and results out."""
