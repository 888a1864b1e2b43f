"""What a viewer's pass asks of its GPU, checked and made into shapes. It changes no world."""
