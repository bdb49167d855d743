"""The four evaluation protocols."""
