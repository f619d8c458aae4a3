"""Wikitext to plain text and links, a chunk of pages at a time."""
