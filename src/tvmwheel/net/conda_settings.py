"""What conda's configuration says about reaching a channel."""

import os
from urllib.parse import urlsplit

import msgspec

from tvmwheel.net.transport import Transport, default_ca_bundle, number, proxy_url, server_url
from tvmwheel.system.context import Context
from tvmwheel.system.errors import InputError

_TRUE = ("true", "yes", "on", "y", "1", "truststore")
_FALSE = ("false", "no", "off", "n", "0", "non", "none", "")
# These change what conda would download, or how.
_NOT_HONOURED = (
    *("channel_settings", "allowlist_channels", "denylist_channels", "offline"),
    *("remote_connect_timeout_secs", "remote_backoff_factor"),
)


class Conda(msgspec.Struct, frozen=True):
    channel_alias: str = ""
    custom_channels: dict[str, str] = {}
    custom_multichannels: dict[str, list[str]] = {}
    mirrored_channels: dict[str, list[str]] = {}
    channels: object = ()
    proxy_servers: dict[str, str | bool | None] = {}
    ssl_verify: str | bool | int = True
    client_ssl_cert: str = ""
    client_ssl_cert_key: str = ""
    remote_read_timeout_secs: str | float | None = None
    remote_max_retries: str | float | None = None

    def mirrors(self, channel: str) -> list[str]:
        listed = self.mirrored_channels.get(channel) or self.custom_multichannels.get(channel)
        base = self.custom_channels.get(channel) or self.channel_alias
        found = listed or ([f"{base.rstrip('/')}/{channel}"] if base else [])
        return [server_url(url, f"conda's mirror of {channel}").rstrip("/") for url in found]

    def transport(self, url: str) -> Transport:
        parts, check = urlsplit(url), str(self.ssl_verify)
        keys = (
            f"{parts.scheme}://{parts.hostname}",
            parts.scheme,
            f"all://{parts.hostname}",
            "all",
        )
        proxy = next((self.proxy_servers[key] for key in keys if key in self.proxy_servers), "")
        is_path = check.lower() not in _TRUE + _FALSE
        timeout, retries = self.remote_read_timeout_secs, self.remote_max_retries
        return Transport(
            proxy=proxy_url(str(proxy or ""), "conda's proxy_servers"),
            ca_bundle=os.path.expanduser(check) if is_path else default_ca_bundle(),
            client_cert=os.path.expanduser(self.client_ssl_cert),
            client_key=os.path.expanduser(self.client_ssl_cert_key),
            verify=check.lower() not in _FALSE,
            timeout=number(timeout, Transport.timeout, "conda's remote_read_timeout_secs"),
            retries=int(number(retries, Transport.retries, "conda's remote_max_retries")),
        )

    def beyond_the_solver(self) -> list[str]:
        """What is set, and holds for packages but not for py-rattler's reading of the index."""
        is_set = {
            "ssl_verify: false": str(self.ssl_verify).lower() in _FALSE,
            "client_ssl_cert": bool(self.client_ssl_cert),
            "remote_read_timeout_secs": self.remote_read_timeout_secs is not None,
            "remote_max_retries": self.remote_max_retries is not None,
        }
        return [name for name in is_set if is_set[name]]


def conda(context: Context, channel: str) -> Conda:
    from tvmwheel.net import condarc  # YAML is slow to import

    values = condarc.read((*Conda.__struct_fields__, *_NOT_HONOURED))
    try:
        found = msgspec.convert(values, Conda)
    except msgspec.ValidationError as error:  # it names types and keys, and no value
        where = str(error).replace("`$.", "`")
        raise InputError(f"conda's configuration is wrong: {where}.") from error
    ignored = [key for key in _NOT_HONOURED if str(values.get(key) or "").lower() not in _FALSE]
    mirrors = found.mirrors(channel)
    if len(mirrors) > 1:
        ignored.append(f"mirrors of {channel} after the first")
    if not mirrors and f"/{channel}" in str(found.channels):
        ignored.append(f"`channels`, which has a URL for {channel}: put it in custom_channels")
    if ignored:
        context.console.warn_once(f"tvmwheel does not apply conda's {', '.join(ignored)}")
    return found
