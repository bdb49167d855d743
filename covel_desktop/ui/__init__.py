"""The window. It shows and asks; every rule lives below it."""
