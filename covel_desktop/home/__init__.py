"""Covel's own files: reading them as the game does, and changing them safely."""
