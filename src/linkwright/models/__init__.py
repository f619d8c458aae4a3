"""Inference from plain arrays."""
