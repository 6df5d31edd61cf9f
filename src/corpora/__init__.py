"""Test a code tool on pinned, verified repositories, and prove what they cover.

The names in `__all__` are the public API, and each loads when it is first used. Every module
below this one is private.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
