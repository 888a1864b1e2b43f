"""The 3D picture. Nothing here is imported until a world has a `Camera3D`."""
