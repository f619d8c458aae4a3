"""Tokens and name folding, the same for building and linking."""
