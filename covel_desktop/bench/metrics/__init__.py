"""The figures of a run. Nothing here makes a call."""
