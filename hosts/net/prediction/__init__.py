"""The client under server authority: it predicts its own side, and interpolates the rest."""
