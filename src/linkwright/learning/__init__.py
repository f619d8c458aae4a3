"""Examples from the KB's own links, and fitting."""
