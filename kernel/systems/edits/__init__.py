"""The orders that edit a world. Each is checked whole first, so a refusal changes nothing."""
