"""The editor: Dear ImGui panels around the game's own picture. It keeps nothing that matters."""
