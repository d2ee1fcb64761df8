"""The public functions. `lowlift` imports each of them when it is first used."""
