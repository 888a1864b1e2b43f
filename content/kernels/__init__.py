"""CUDA-like source in, one typed IR out. The back ends are in the services that run them."""
