"""Finding the pairs that contradict the axioms of two graphs, for the conflict filter."""
