"""What is kept apart from the index, since no source could rebuild it: tokens and the query log."""
