"""Other names of one thing, such as OUP and Oxford University Press."""
