"""Runs tasks on a cluster. What they share reaches another machine only encrypted, unless the user allows otherwise."""

import os
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from ipaddress import ip_address
from typing import Any

from distributed import Client, as_completed
from distributed.comm import get_address_host, parse_address

from qohort.errors import InputError
from qohort.runtime.cluster.scheduler_file import Contact, read_contact
from qohort.runtime.software import source_digest

CONNECT_SECONDS = 10
_SEALED = ("tls", "wss", "inproc")  # the last never leaves its process
_ADDRESS = re.compile(r"://|:\d+$")


def on_cluster(
    cluster: Any, work: Callable[..., Any], shared: Any, tasks: Sequence[tuple], allow_unencrypted: bool
) -> Generator[Any, None, None]:
    """`work(shared, *task)` for each task, as they finish."""
    with ExitStack() as stack:
        client = cluster
        if isinstance(cluster, str | os.PathLike):
            contact = (
                Contact(cluster) if isinstance(cluster, str) and _ADDRESS.search(cluster) else read_contact(cluster)
            )
            client = stack.enter_context(_connected(contact, allow_unencrypted))
        hosts = None if allow_unencrypted else _private_hosts(client)
        # As a task, not scattered data: the scheduler keeps it, so it outlives any worker.
        table = client.submit(_Parcel.open, _Parcel(shared), pure=False, workers=hosts)
        futures = [
            client.submit(_on_a_worker, source_digest(), work, table, *task, pure=False, workers=hosts)
            for task in tasks
        ]
        stack.callback(client.cancel, [table, *futures])
        for future in as_completed(futures):
            yield future.result()


def _connected(contact: Contact, allow_unencrypted: bool) -> Client:
    try:
        if not allow_unencrypted:
            _require_private(contact.address)
        return Client(contact.address, security=contact.security, timeout=CONNECT_SECONDS)
    except InputError:
        raise
    except (OSError, ValueError, TypeError, RuntimeError) as error:  # the last two for TLS that one side lacks
        raise InputError(
            f"No Dask scheduler answers at {contact.address}, or it needs another key. Check --cluster."
        ) from error


def _private_hosts(client: Client) -> list[str] | None:
    """Where tasks may run, or None for anywhere. Without TLS, a worker that joins later from elsewhere gets none."""
    _require_private(client.scheduler.address)
    cluster = client.scheduler_info(n_workers=-1)
    addresses = [cluster["address"], *cluster["workers"]]
    for address in addresses:
        _require_private(address)
    if _is_sealed(cluster["address"]):
        return None
    return sorted({"127.0.0.1", *map(get_address_host, addresses)})


def _require_private(address: str) -> None:
    if not (_is_sealed(address) or _is_loopback(get_address_host(address))):
        raise InputError(
            f"The table would go unencrypted to {address}. Give --cluster the file that qohort cluster scheduler "
            "writes. On a network that you trust, add --allow-unencrypted (in Python, allow_unencrypted=True)."
        )


def _is_sealed(address: str) -> bool:
    return parse_address(address)[0] in _SEALED


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:  # a name, which could resolve differently when Dask looks it up
        return host == "localhost"


def _on_a_worker(digest: str, work: Callable[..., Any], *arguments: Any) -> Any:
    if digest != source_digest():
        raise InputError("A worker of the cluster runs other code than this qohort. Install the same version on all.")
    return work(*arguments)


class _Parcel:
    """Keeps Dask from looking inside its content for more tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content
