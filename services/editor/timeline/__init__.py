"""The editor's timeline. The history itself is the host's: see hosts/history/."""
