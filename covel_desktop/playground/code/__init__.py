"""A request as code to paste. What users and servers wrote only ever appears as string literals."""
