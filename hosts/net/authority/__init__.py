"""Server authority: each member is sent its own view. docs/net-protocol.md has the bytes."""
