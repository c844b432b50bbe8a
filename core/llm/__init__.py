"""Talking to a language model, through llama-index."""
