"""Rows from any table."""
