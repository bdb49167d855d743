"""Writing questions and reading answers, apart from how they are shown."""
