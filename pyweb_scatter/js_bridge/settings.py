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
    """A read maps this many chunks at once. It was not tuned."""
    batch_calls: int = 128
    """One submit holds at most this many calls. Batches grow only while the GPU is busy."""
    most_plans: int = 1024
    """This many plans are cached. Past that, those used least recently go."""


current = Settings()
