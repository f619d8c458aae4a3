"""A finished Batch as what callers take: objects, JSON Lines or Arrow."""
