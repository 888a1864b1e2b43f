"""The processes around the kernel. Each holds only what it can rebuild from one keyframe.

They leave the world to the kernel, and their own restarts to the supervisor. A launch profile names
each by its handler. No service imports another, but that the editor draws with the renderer.
"""
