"""Covel Desktop: set up Covel's models safely, and try questions on evaluation models."""
