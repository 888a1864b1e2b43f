"""The world in three dimensions: what is drawn there, and what walks on its ground."""
