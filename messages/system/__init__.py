"""What differs between Linux, macOS and Windows, one subject a module."""
