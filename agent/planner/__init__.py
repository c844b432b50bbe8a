"""Question to typed plan to SQL, with no LLM."""
