"""What a person has taught: saved fixes, rejections, and all that follows from their answers."""
