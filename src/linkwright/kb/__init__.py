"""The stored format, reading it, and the name matcher."""
