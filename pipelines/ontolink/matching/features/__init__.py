"""What speaks for or against pairs of entities, worked out for all candidates at once."""
