"""The Providers & Models screen."""
