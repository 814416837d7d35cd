"""What the files in `launch/` are made of."""
