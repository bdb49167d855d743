"""Labelled cases, runs over them, and what the runs show."""
