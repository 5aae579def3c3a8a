"""Timed MCP calls, over stdio and Streamable HTTP."""
