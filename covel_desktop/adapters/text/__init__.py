"""The four text protocols, streamed."""
