"""One module for each protocol. An adapter only converts: it never sends, waits or sees a key."""
