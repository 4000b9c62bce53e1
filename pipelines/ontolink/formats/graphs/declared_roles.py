"""Finds the properties that a file itself declares to hold names, definitions or broader terms."""

from ontolink.data.graph import Scope
from ontolink.data.vocabulary import OWL, Role, role_of, role_of_name
from ontolink.formats.graphs.statements import Statements, is_blank

# Definition comes before comment, and a synonym before a label, where a property is declared to be both.
_INHERITED = (
    *(Scope.NARROW, Scope.BROAD, Scope.RELATED, Scope.EXACT, Scope.LABEL),
    *(Role.DEFINITION, Role.COMMENT, Role.CROSS_REFERENCE, Role.BROADER, Role.NARROWER),
)


def apply_declared_roles(statements: Statements) -> None:
    """Give a subproperty its parent's role, and an annotation property the role that its own label names."""
    annotations = {node for node, types in statements.links[Role.TYPE].items() if OWL + "AnnotationProperty" in types}
    roles: dict[str, Role | Scope] = {}
    for node in annotations:
        if found := {role_of_name(name.text) for name in statements.names.get(node, ()) if name.scope is Scope.LABEL}:
            roles[node] = next((role for role in _INHERITED if role in found), Role.OTHER)
    children: dict[str, list[str]] = {}
    for node, parents in statements.links[Role.SUBPROPERTY].items():
        for parent in parents:
            children.setdefault(parent, []).append(node)
    stated = {node: role_of(node) for node in children if not is_blank(node)}
    for role in _INHERITED:
        pending = [node for node, own in stated.items() if role in (own, roles.get(node))]
        while pending:
            for child in children.get(pending.pop(), ()):
                if roles.get(child, Role.OTHER) is Role.OTHER and role_of(child) is Role.OTHER:
                    roles[child] = role
                    pending.append(child)
    # A special sort of label, such as a short name, must not displace the plain one. Alone, it serves as the label.
    roles = {
        node: Scope.EXACT if role is Scope.LABEL else role
        for node, role in roles.items()
        if role is not Role.OTHER and role_of(node) is Role.OTHER
    }
    if roles:
        statements.reassign(roles)
