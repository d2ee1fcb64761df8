"""What a person has said, or saved in rules."""
