"""PecanPy's node2vec with its default settings. Usage: node2vec.py GRAPH.npz OUT.npz

PecanPy needs NumPy 1, so this runs in an environment of its own.
"""

import os
import sys
import time

import numpy as np
import scipy.sparse as sp
from pecanpy import pecanpy

if __name__ == "__main__":
    W = sp.load_npz(sys.argv[1])
    # With p = q = 1, first-order walks are the same walks and PecanPy's fastest mode.
    mode = pecanpy.FirstOrderUnweighted if np.ptp(W.data) == 0 else pecanpy.PreCompFirstOrder
    walker = mode(workers=os.cpu_count(), random_state=0)
    walker.set_node_ids(None, implicit_ids=True, num_nodes=W.shape[0])
    walker.indptr, walker.indices = W.indptr.astype(np.uint32), W.indices.astype(np.uint32)
    walker.data = W.data.astype(np.float32)
    started = time.perf_counter()
    embedding = walker.embed()
    np.savez(sys.argv[2], embedding=embedding, seconds=time.perf_counter() - started)
