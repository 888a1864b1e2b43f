"""3D models: glTF files and built-in shapes in, arrays that are ready to draw out."""
