"""The models, the ground and the sound of the sample game `valley`."""
