"""The command line. It shows and asks; every rule lives below it."""
