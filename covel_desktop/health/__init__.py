"""Everything that would go wrong in play."""
