"""The Decisions screen: requirements, comparison, a trial in play, and the switch."""
