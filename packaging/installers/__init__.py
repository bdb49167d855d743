"""Freezing the app and wrapping it for each system. It runs in the environment of build.py."""
