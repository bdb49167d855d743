"""Our own data folder, and writes that cannot leave half a file."""
