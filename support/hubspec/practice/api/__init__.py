"""The wire: `server` runs it, `access` guards it, `calls` frames a request, and the rest are routes."""
