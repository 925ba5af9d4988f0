"""Lets a page know that its GPU is gone."""

import pyweb_scatter as ps


async def wait_until_lost() -> None:
    await ps.gpu_device().lost
