"""Records, settings, text, the store and the models."""
