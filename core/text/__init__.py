"""English and Chinese text: normal forms, terms, sentences and names."""
