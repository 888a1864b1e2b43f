"""From light to the picture: occlusion, bloom, exposure and the tone curve."""
