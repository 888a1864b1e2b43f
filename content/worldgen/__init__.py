"""WorldGen files in, a library of frames and levels out. Choosing among them is the kernel's."""
