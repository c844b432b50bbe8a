"""The judge that is a language model."""
