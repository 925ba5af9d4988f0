"""The bridge's tunables. A change takes effect on the next device that `init` starts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    pool_bytes: int = 1 << 30
    """Idle buffers are kept up to this many bytes. It is a policy, and was not tuned."""
    staging_bytes: int = 256 << 20
    """Transfer buffers are kept up to this many bytes in each direction. It is a policy too."""
    upload_chunk: int = 4 << 20
    """Uploads go in chunks of this many bytes. On an H200, 64 MiB took 17 ms in chunks of 1 MiB,
    13 ms in chunks of 4 MiB, 17 ms in chunks of 16 MiB and 21 ms in one piece."""
    download_chunk: int = 4 << 20
    """So do reads. On an H200, 64 MiB took 18 ms in chunks of 4 MiB and 28 ms in one piece."""
    download_window: int = 4
    """A read maps this many chunks at once. More made no difference on an H100."""
    batch_ms: float = 0.25
    """While Python keeps calling, work is submitted after this long, and each interval is this
    much longer than the last. On an H100, the k-means program took 5.1 ms, and 5.7 with 0.1 or
    0.6. The other programs differed about as little."""
    batch_calls: int = 128
    """One submit holds at most this many calls."""
    batch_work: int = 4 << 30
    """Calls share a submit while they move at most this many bytes, by an estimate from their
    buffers and grids. A driver resets a GPU that spends about two seconds on one submit."""
    work_in_flight: int = 64 << 30
    """Where Python can wait, it gets no further ahead of the GPU than this, in the same unit."""
    eager_wait_ms: float = 50
    """For this long, a wait keeps Chromium looking for finished work, which it otherwise does
    every 2 ms. On an H100, one large scatter and its wait took 0.7 ms, and 2.6 ms with 0."""
    software_wait_ms: float = 2
    """The same on a software adapter, from whose kernels the looking takes the CPU. On two cores,
    a share of the tests took 43 s with 0, and 47 with 50."""
    held_steps: int = 32
    """Small programs wait in Python until they have this many steps, and cross in one call."""
    held_ms: float = 0.1
    """So do large ones that come within this long of another."""
    most_plans: int = 1024
    """At most this many programs are cached. Those not used lately go first."""
    most_kernels: int = 512
    """This many compiled kernels are kept for new programs. A cached program keeps its own."""


current = Settings()
