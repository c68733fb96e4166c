"""Coding agents: the MCP server, the prompt hook, and their installation."""
