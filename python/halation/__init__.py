"""Fast stencils, reductions, products, counts and compiled formulas, on the CPU and CUDA.

Every function takes arrays of NumPy, CuPy, PyTorch, JAX or Dask, and returns one of the same
library, on the same device. `halation.ndimage` stands in for `scipy.ndimage`, and
`halation.library` has the standard pipelines.
"""

# A call goes through these modules. The example is reduce(tensor, "sum") on a GPU.
#
#   _libraries   finds the tensor's Library, which is all that knows PyTorch
#   _reduce      checks the arguments, and has that Library allocate the result
#   _operands    checks an `out`
#   _native      takes both by DLPack, and queues the C call in the Library's current stream
#
# A Dask array turns off after the checks, into _dask, whose tasks come back with a chunk each.

from . import _native, library
from ._count import count
from ._pipeline import Declared, Param, Pipeline, load
from ._products import addmv, matmul
from ._reduce import reduce
from ._threads import threads

__all__ = [
    "Declared",
    "Param",
    "Pipeline",
    "addmv",
    "count",
    "library",
    "load",
    "matmul",
    "reduce",
    "threads",
]
__version__ = _native.version
