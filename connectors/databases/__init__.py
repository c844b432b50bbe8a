"""Database servers, each read as one source: a snapshot of its tables."""
