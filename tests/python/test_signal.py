"""convolve and spectrogram, against SciPy and NumPy in double."""

import numpy as np
import pytest
import scipy.signal
import tilefft
from common import Array, arrays, assert_close, noise, seeded
from hypothesis import given, settings
from hypothesis import strategies as st

TYPES = ["f8", "c16", "f4", "c8", "f2", ">f8", "i2"]


def computed_type(*operands: Array) -> np.dtype:
    types = [x.dtype if x.dtype.kind in "fc" else np.float64 for x in operands]
    return np.result_type(np.float32, *types)


def wide(x: Array) -> Array:
    return x.astype(np.promote_types(x.dtype, np.float64))


@settings(seeded, max_examples=500)
@given(st.data(), st.integers(1, 4), st.sampled_from(["full", "same", "valid"]))
def test_convolve_agrees_with_scipy(data: st.DataObject, rank: int, mode: str) -> None:
    axes = data.draw(st.lists(st.integers(0, rank - 1), min_size=1, unique=True))
    lengths = st.lists(st.integers(1, [3000, 30, 9, 5][rank - 1]), min_size=rank, max_size=rank)
    first, second = data.draw(lengths), data.draw(lengths)
    for axis in set(range(rank)) - set(axes):
        n = first[axis]
        pairs = [(n, n), (n, 1)] + [(1, n)] * (mode != "same")  # SciPy would crop that one.
        first[axis], second[axis] = data.draw(st.sampled_from(pairs))
    x, taps = data.draw(arrays(first, TYPES)), data.draw(arrays(second, TYPES))
    try:
        expected = scipy.signal.fftconvolve(wide(x), wide(taps), mode, axes)
    except ValueError:
        with pytest.raises(ValueError, match="valid mode"):
            tilefft.convolve(x, taps, mode, axes)
        return
    # The error follows the operands, however much their products cancel.
    size = np.linalg.norm(wide(x)) * np.linalg.norm(wide(taps)) / max(np.linalg.norm(expected), 1)
    actual = tilefft.convolve(x, taps, mode, axes)
    assert_close(actual, expected.astype(computed_type(x, taps)), 8 * max(size, 1))


def test_circular_convolution() -> None:
    x, taps = noise((4, 30)), noise((3, 7), "c16", 1)
    expected = np.fft.ifft2(np.fft.fft2(x) * np.fft.fft2(taps, x.shape))
    assert_close(tilefft.convolve(x, taps, "circular"), expected)


def test_convolve_takes_lists_scalars_and_nothing() -> None:
    assert_close(tilefft.convolve([1, 2, 3], [0, 1, 0.5]), np.array([0, 1, 2.5, 4, 1.5]))
    assert tilefft.convolve(2, 3) == 6
    assert tilefft.convolve([], [1, 2]).shape == (0,)
    assert tilefft.convolve(np.ones((0, 5)), [[1, 2]], axes=1).shape == (0, 6)


@pytest.mark.parametrize(
    ("second", "arguments", "words"),
    [
        ((3,), {}, "same dimensionality"),
        ((2, 3), {"mode": "wrap"}, "mode is 'wrap'"),
        ((2, 3), {"workers": 0}, "must not be zero"),
        ((2, 3), {"axes": []}, "cannot be empty"),
        ((2, 3), {"axes": 2}, "exceeds"),
        ((2, 3), {"axes": 1}, "incompatible"),
        ((2, 9), {"mode": "circular"}, "longer"),
    ],
)
def test_bad_convolution(second: tuple[int, ...], arguments: dict[str, object], words: str) -> None:
    with pytest.raises(ValueError, match=words):
        tilefft.convolve(np.ones((4, 5)), np.ones(second), **arguments)


@settings(seeded, max_examples=300)
@given(st.data(), st.lists(st.integers(1, 4), max_size=2), st.integers(1, 300))
def test_spectrogram_agrees_with_numpy(data: st.DataObject, shape: list[int], samples: int) -> None:
    axis = data.draw(st.integers(0, len(shape)))
    x = data.draw(arrays([*shape[:axis], samples, *shape[axis:]], TYPES))
    window = data.draw(arrays([data.draw(st.integers(1, samples))], ["f4", "i2"]))
    hop = data.draw(st.integers(1, 2 * len(window)) | st.just(2**70))
    n = data.draw(st.none() | st.integers(len(window), 2 * len(window)))

    signals = np.moveaxis(wide(x), axis, -1)
    frames = np.lib.stride_tricks.sliding_window_view(signals, len(window), -1)[..., ::hop, :]
    transform = np.fft.fft if x.dtype.kind == "c" else np.fft.rfft
    expected = np.moveaxis(abs(transform(frames * window, n)) ** 2, (-2, -1), (axis, axis + 1))
    actual = tilefft.spectrogram(x, window, hop, n=n, axis=axis)
    assert_close(actual, expected.astype(np.finfo(computed_type(x)).dtype))


def test_bad_spectrogram() -> None:
    x = np.ones(10)
    for window in [[], np.ones(11), np.ones((2, 2)), 1.0]:
        with pytest.raises(ValueError, match="window has the shape"):
            tilefft.spectrogram(x, window, 1)
    with pytest.raises(TypeError, match="real"):
        tilefft.spectrogram(x, [1j], 1)
    with pytest.raises(ValueError, match="hop is 0"):
        tilefft.spectrogram(x, [1, 1], 0)
    with pytest.raises(ValueError, match="n is 1"):
        tilefft.spectrogram(x, [1, 1], 1, n=1)
    assert tilefft.spectrogram(np.ones((0, 10)), [1, 1], 4).shape == (0, 3, 2)
