"""Any game as a Gymnasium environment."""
