"""The audio service: sound events in, a mix out to a device or a WAV file."""
