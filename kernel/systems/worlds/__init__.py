"""World files with a game's classes: its schemas, and spawning and capturing entities."""
