"""From the measurements of candidates to their confidences."""
