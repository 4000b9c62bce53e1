"""The sizes and codes that the networks and the code that feeds them must agree on."""

from ontolink.service.problem import EDGE_TYPES

BY_PRIOR = 4
BY_CONTEXT = 3
SLOTS = BY_PRIOR + BY_CONTEXT
"""How many of a mention's candidates reach the second pass: the best by prior, then the best of the rest."""

ABSENT = -1e4
"""The score of an empty slot. It is finite, since differences of infinities are not numbers."""

EVIDENCE_WIDTH = 32
"""The length of the summary of a candidate's features that the first pass hands to the second."""

TEXT_SCORES = ("sentence", "entity", "mention", "topic", "name")
"""The ways in which a mention's texts are compared with a candidate's. `networks.interaction` defines them."""

UNLINKED, SAME_ENTITY, FIRST_LINK = range(3)
"""How two entities stand to each other. From `FIRST_LINK` on, each type of link has a code for either direction."""
LINK_CODES = FIRST_LINK + 2 * EDGE_TYPES
