"""The art and the sound of the sample game `rooms`."""
