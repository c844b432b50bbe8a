"""`groundwell serve`: MCP, REST, chat completions and the page, behind one gate."""
