"""The processes around the kernel. Each holds only what it can rebuild from one keyframe."""
