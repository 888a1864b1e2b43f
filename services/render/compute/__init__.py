"""Compute kernels on the graphics device: IR to WGSL, and a `Runner`. Results are only drawn."""
