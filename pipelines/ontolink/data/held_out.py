"""The part of the training vocabularies that `train names --hold-out` leaves out.

The name model is overconfident on the synonyms that it learnt. The matcher and the linker, which learn how far to trust
it, therefore draw their examples from these entities.
"""

import zlib

from ontolink.data.graph import Entity

_ONE_IN = 10


def is_held_out(entity: Entity) -> bool:
    """Choose about a tenth of the entities with a label of several words. Siblings are chosen together.

    Single words are never held out: they are everyday synonyms, which the model must know.
    """
    family = min(entity.parents, default=entity.iri)
    return " " in entity.label and zlib.crc32(family.encode(errors="replace")) % _ONE_IN == 0
