"""The art and the sound of the sample `shooter`."""
