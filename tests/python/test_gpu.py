"""Streams, graphs and allocators. These skip with no GPU."""

import numpy as np
import pytest
from gpu_pipelines import SCALED
from numpy.testing import assert_allclose

import halation as hl
import halation.ndimage as ndi

torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

# About a second.
SPIN_CYCLES = 2 * 10**9


def everything(image):
    """Calls of each kind, several of which need scratch."""
    soft = ndi.median_filter(ndi.gaussian_filter(image, 5), 7)
    scaled = hl.Pipeline(SCALED)(ndi.grey_opening(soft, 9), gain=2)
    sums = hl.addmv(1.0, hl.matmul(scaled, image.T), hl.reduce(image, "var", axis=1))
    return sums, hl.count(image, 0.5), ndi.binary_dilation(image > 0.99, iterations=2)


def require_results(results, image, get):
    for result, expected in zip(results, everything(image), strict=True):
        assert_allclose(get(result), expected, rtol=1e-4)


@pytest.fixture
def images(random):
    return random.random((2, 300, 500), np.float32)


def test_torch_stream_is_used_and_never_waited_for(images):
    image, later = torch.from_numpy(images).cuda()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        everything(image)
        torch.cuda._sleep(SPIN_CYCLES)
        image.copy_(later)
        results = everything(image)
        assert not stream.query()
        require_results(results, images[1], lambda tensor: tensor.cpu().numpy())


def test_cupy_stream_is_used_and_never_waited_for(images):
    image, later = cupy.asarray(images)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        everything(image)
        image[...] = image + 0
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(SPIN_CYCLES)
        image[...] = later
        results = everything(image)
        assert not stream.done
        require_results(results, images[1], cupy.asnumpy)


def test_torch_graph(images):
    image, later = torch.from_numpy(images).cuda()
    everything(image)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = everything(image)
    image.copy_(later)
    graph.replay()
    require_results(results, images[1], lambda tensor: tensor.cpu().numpy())


def test_cupy_graph(images):
    image, later = cupy.asarray(images)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        # Its pool then has blocks for all that the capture takes.
        everything(image)
        stream.begin_capture()
        results = everything(image)
        graph = stream.end_capture()
        image[...] = later
        graph.launch(stream)
        require_results(results, images[1], cupy.asnumpy)


def test_scratch_is_the_librarys():
    tensor = torch.ones(1000, 1000, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    ndi.sobel(tensor, output=tensor)
    assert torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() >= tensor.nbytes
    array, pool = cupy.ones((1000, 1000)), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        ndi.sobel(array, output=array)
    assert pool.total_bytes() >= array.nbytes


def test_any_strides(images):
    for view in (lambda a: a[::-1, ::-2], lambda a: a.T[3:], lambda a: a[:, 5]):
        result = ndi.median_filter(view(cupy.asarray(images[0])), 3)
        assert_allclose(result.get(), ndi.median_filter(view(images[0]), 3))


def test_mixed_devices_raise():
    host, tensor, array = (
        np.ones((2, 2), np.float32),
        torch.ones(2, 2),
        cupy.ones((2, 2), "float32"),
    )
    for first, second in (
        (tensor.cuda(), tensor),
        (tensor, tensor.cuda()),
        (array, host),
        (host, array),
        (tensor.cuda(), host),
    ):
        with pytest.raises(ValueError, match="one place"):
            hl.matmul(first, second)
        with pytest.raises(ValueError, match="one place"):
            ndi.sobel(first, output=second)
    with pytest.raises(TypeError, match="mixed"):
        hl.matmul(tensor.cuda(), array)


def test_what_is_particular_to_torch():
    tensor = torch.tensor([1.0, 2.0], device="cuda", requires_grad=True)
    with pytest.raises(ValueError, match="detach"):
        hl.reduce(tensor)
    with torch.no_grad():
        assert hl.reduce(tensor.bfloat16()).item() == 3
        assert hl.matmul((tensor * 1j).conj(), tensor * 1j).item() == 5
    assert hl.reduce(torch.ones(3).pin_memory(), dtype=torch.int8).item() == 3
