"""The wiki as an MCP server, for coding agents."""
