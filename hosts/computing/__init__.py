"""The host's side of compute: jobs go out as they are issued, and results land when due."""
