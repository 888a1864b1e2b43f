"""What a world says of its own turns. The host acts on it, and none of it is state."""
