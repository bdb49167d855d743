"""The Purposes screen."""
