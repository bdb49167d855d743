"""A provider that invents its answers and follows a script of faults."""
