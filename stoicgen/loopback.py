"""Reaching a server on this machine."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def proxies_for(address: str) -> dict[str, str]:
    """For requests, which would otherwise send even loopback to `http_proxy`, where it means another machine."""
    host = urlsplit(address).hostname or ""
    try:
        is_loopback = ip_address(host).is_loopback
    except ValueError:
        is_loopback = f".{host}".endswith(".localhost")
    return {"no_proxy": host} if is_loopback else {}
