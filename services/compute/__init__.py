"""The compute service, and the WebAssembly back end whose results the world accepts."""
