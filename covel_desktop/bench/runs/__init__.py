"""Asking every case of every candidate, and keeping each answer."""
