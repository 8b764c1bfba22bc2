"""Products of chunks. The inner axis is whole in each task, so every sum is the whole array's."""

from collections.abc import Mapping, Sequence
from functools import partial

from .._arrays import Array, Library
from .._products import Product
from .chunks import Operand, Place, Result, chunked_axes, cut, map_chunks

_WHOLE = -1


def _multiply(
    product: Product, library: Library, _: Mapping[int, Place], *blocks: Array
) -> list[Array]:
    return [product.run(library, None, *blocks)]


def lazy_product(
    product: Product, shape: Sequence[int], a: Array, b: Array, *addend: Array
) -> Array:
    labels = tuple(range(len(shape)))
    batch = len(shape) - (a.ndim > 1) - (b.ndim > 1)

    def labelled(array: Array, last: tuple[int, ...], before: int) -> Operand:
        own = (*labels[before - (array.ndim - len(last)) : before], *last)
        # What broadcasts has one chunk, which serves all.
        pairs = zip(own, array.shape, strict=True)
        return array, tuple(
            label if label == _WHOLE or n == shape[label] else _WHOLE for label, n in pairs
        )

    operands = [
        labelled(a, (batch, _WHOLE) if a.ndim > 1 else (_WHOLE,), batch),
        labelled(b, (_WHOLE, labels[-1]) if b.ndim > 1 else (_WHOLE,), batch),
        *(labelled(c, (), len(shape)) for c in addend),
    ]
    cuts = {
        label: cut(chunks) for label, chunks in chunked_axes(operands).items() if label != _WHOLE
    }
    result = Result(labels, shape, product.result_type)
    return map_chunks("product", partial(_multiply, product), operands, cuts, [result])[0]
