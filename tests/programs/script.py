"""Collectives from mpi4py, which loads the MPI library long after the process has started."""

import numpy as np
from mpi4py import MPI


def main() -> None:
    """Checks buffer and object calls, and prints the time of a loop of allreduces."""
    comm = MPI.COMM_WORLD
    rank, size = comm.rank, comm.size
    assert comm.bcast({"steps": 3} if rank == 0 else None) == {"steps": 3}
    assert comm.allgather("x" * rank) == ["x" * other for other in range(size)]

    received = np.empty(size, dtype=np.int64)
    comm.Alltoall(100 * rank + np.arange(size), received)
    assert (received == 100 * np.arange(size) + rank).all()

    gradients, total = np.arange(4096, dtype=np.float64), np.empty(4096)
    start = MPI.Wtime()
    for _ in range(20_000):
        gradients += 1
        comm.Allreduce(gradients, total)
    assert (total == size * gradients).all()
    if rank == 0:
        print(f"passed in {MPI.Wtime() - start:.4f}")


if __name__ == "__main__":
    main()
