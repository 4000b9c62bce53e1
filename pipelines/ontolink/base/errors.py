"""The errors that ontolink raises. Each message is one line, fit to show to a user."""


class OntolinkError(Exception):
    """Base class of every error that a user can act on."""


class InputError(OntolinkError):
    """An input cannot be read, or makes no sense."""


class OutputError(OntolinkError):
    """A result cannot be written."""


class ModelError(OntolinkError):
    """A model is missing, damaged, or made for another job."""


class ServerError(OntolinkError):
    """The model server cannot be reached, died, or refused a request."""


def one_line(error: BaseException | str) -> str:
    """Flatten another library's message, which may span lines or quote a whole file."""
    return " ".join(str(error).split())[:400]
