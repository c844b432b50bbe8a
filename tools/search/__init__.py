"""The `search` tool and its cascade: rewrite, gather, fuse, rerank, hop."""
