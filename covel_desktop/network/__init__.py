"""HTTP connections and proxies, for model calls and downloads alike."""
