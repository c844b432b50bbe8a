"""From cells as people keep them to typed tables: where a table lies, what its header is, and what its cells mean."""
