"""A drawing's GPU buffers: keeping them, running its kernels on them, and drawing from them."""
