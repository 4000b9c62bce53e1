"""Keeps count of what a reader skips or guesses."""

from collections.abc import Collection

from ontolink.data.graph import Note


class Notes:
    """One `Note` per sort of event."""

    def __init__(self) -> None:
        self._notes: dict[str, Note] = {}

    def add(self, what: str, example: str, times: int = 1, *, is_fault: bool = False) -> None:
        """Count an event. `what` is a plural, such as "obsolete terms skipped"."""
        first = self._notes.get(what, Note(what, 0, example, is_fault))
        self._notes[what] = first._replace(times=first.times + times)

    def add_all(self, what: str, examples: Collection[str], *, is_fault: bool = False) -> None:
        """Count any number of events. The first of a set is the least."""
        if examples:
            first = min(examples) if isinstance(examples, set) else next(iter(examples))
            self.add(what, first, len(examples), is_fault=is_fault)

    def listed(self) -> tuple[Note, ...]:
        """Return the notes in the order of their first events."""
        return tuple(self._notes.values())
