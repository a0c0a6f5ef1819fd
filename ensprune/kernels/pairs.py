"""What every two members have in common."""

import numpy as np

from ensprune.kernels._jit import kernel
from ensprune.kernels.lanes import popcount


@kernel
def count_shared_bits(words: np.ndarray, shared: np.ndarray) -> None:
    for i in range(len(words)):
        for j in range(i + 1):
            count = 0
            for word in range(words.shape[1]):
                count += popcount(words[i, word] & words[j, word])
            shared[i, j] = shared[j, i] = count


@kernel
def count_equal_codes(codes: np.ndarray, equal: np.ndarray) -> None:
    for i in range(len(codes)):
        for j in range(i + 1):
            count = np.int32(0)
            for row in range(codes.shape[1]):
                count = np.int32(count + (codes[i, row] == codes[j, row]))
            equal[i, j] = equal[j, i] = count
