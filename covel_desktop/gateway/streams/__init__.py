"""The one path of a streamed reply: bytes, events, an outcome."""
