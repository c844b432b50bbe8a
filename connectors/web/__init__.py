"""Websites and wikis."""
