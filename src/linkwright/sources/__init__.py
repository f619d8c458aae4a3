"""Readers that turn each outside format into KB records."""
