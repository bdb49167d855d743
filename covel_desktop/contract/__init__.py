"""Plain types and pure functions that every other package shares."""
