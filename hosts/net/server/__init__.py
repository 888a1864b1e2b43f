"""The serving end of both modes: rooms, their seats, and which orders each tick has."""
