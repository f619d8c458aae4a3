"""linkwright finds the names in a text and links each to its entity in a knowledge base."""

__version__ = "0.1.0"
