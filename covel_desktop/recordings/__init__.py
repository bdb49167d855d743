"""Exchanges saved as redacted fixtures, and replayed offline."""
