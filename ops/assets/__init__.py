"""What generates the pictures, models and sounds of the sample games."""
