"""The test bench: cases, runs, results, thresholds and comparisons."""
