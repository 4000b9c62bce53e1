"""The stages of matching. Each is called as `stage(source, target, alignment)` and returns an alignment.

`__init__.pyi` lists them, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
