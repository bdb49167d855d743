"""The built-in model: a small multilingual NLI model that runs on this computer."""
