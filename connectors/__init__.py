"""From users' sources into the store."""
