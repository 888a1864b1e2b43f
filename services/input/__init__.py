"""The input service: keys and gamepads in, orders that set controls out."""
