"""The download handler: sockets, bodies and the quirks of old servers."""
