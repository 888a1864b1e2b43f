"""The compiled interpreter. It is compiled once for all content, which it reads as tables."""
