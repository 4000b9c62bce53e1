"""Match ontologies and knowledge graphs, and link text to any knowledge base.

`__init__.pyi` lists the public names. Each is imported on first use, so that `import ontolink` and `ontolink --help`
stay quick.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
