"""The read-only tools, each defined once."""
