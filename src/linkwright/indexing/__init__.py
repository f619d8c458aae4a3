"""Records to KB arrays."""
