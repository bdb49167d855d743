"""Trying a model in real play: the relay, with capture, shadow and canary."""
