"""The host's side of editing: a level's document or the live world, with one history each."""
