"""MELT's two protocols: the Web Interface, and that of its Python server."""
