"""From a file as people save it to checked cases, and back."""
