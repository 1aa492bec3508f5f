"""The sampling work in batched NumPy. Prints samples per CPU second, for the best size of batch."""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

n, N = int(sys.argv[2]), int(sys.argv[3])
normal = np.random.default_rng(0).standard_normal
square, weights = normal((n, n)), normal(n)
symmetric = square + square.T


def trace(count: int) -> Samples:
    data = normal((count, n, N))
    gram = data @ data.transpose(0, 2, 1).copy()
    half = ((gram @ gram).reshape(count * n, n) @ symmetric).reshape(count, n, n)
    return np.asarray(np.einsum("sij,sji->s", half, half))


def loss(count: int, eta: float = 0.3, sigma: float = 0.5) -> Samples:
    data = normal((count, n, N))
    labels = weights @ data + sigma * normal((count, N))
    left = weights - eta / N * (data @ labels[..., None])[..., 0]
    return np.asarray(np.square(np.einsum("si,si->s", left, normal((count, n))) + sigma * normal(count)))


def speed(work: Callable[[int], Samples], count: int) -> float:
    work(count)
    done, moments, began = 0, np.zeros(2), time.process_time()
    while (spent := time.process_time() - began) < 1:
        samples = work(count)
        done, moments = done + count, moments + np.array([samples.sum(), samples @ samples])
    return done / spent


print(max(speed({"trace": trace, "loss": loss}[sys.argv[1]], 1 + 2**bits // (n * N)) for bits in (14, 16, 18, 20)))
