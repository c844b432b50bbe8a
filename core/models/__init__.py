"""The embedder and the rerankers."""
