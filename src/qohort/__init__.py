"""Quantum machine learning on clinical tables, compared honestly with classical models.

Names load on first use, so that the command line starts without Numba, pandas or scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
