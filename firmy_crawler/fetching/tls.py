"""Sets up TLS, and reads which hosts a certificate is for."""

import ssl
from contextlib import suppress
from functools import lru_cache

from cryptography import x509
from scrapy.settings import BaseSettings

from ..domains import same_domain
from .private_addresses import is_private, literal_address

LEGACY_SERVER_CONNECT = 0x4  # lets in servers without secure renegotiation; `ssl` names it from Python 3.12
VERSION_SETTINGS = {"minimum_version": "DOWNLOAD_TLS_MIN_VERSION", "maximum_version": "DOWNLOAD_TLS_MAX_VERSION"}
# The HTTP cache drops a response's certificate but keeps its headers, so the certificate's hosts go in a header.
NAMES_HEADER = "X-Firmy-Certificate-Names"
NO_NAMES = "-"


def tls_context(settings: BaseSettings) -> ssl.SSLContext:
    """Returns the TLS context that Scrapy's settings for certificates, ciphers and versions describe."""
    if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        context = ssl.create_default_context()
    else:
        # As in Scrapy, public pages are read whatever the state of their certificate or the age of their server.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        context.options |= LEGACY_SERVER_CONNECT
    if (ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]) not in (None, "DEFAULT"):
        context.set_ciphers(ciphers)
    for attribute, setting in VERSION_SETTINGS.items():
        if version := settings[setting]:  # A version is written like "TLSv1.2".
            setattr(context, attribute, ssl.TLSVersion[version.removesuffix(".0").replace(".", "_")])
    return context


@lru_cache(maxsize=256)
def certified_names(certificate: bytes) -> str:
    """Returns the hosts that a DER certificate is for, separated by spaces, or NO_NAMES if it names no host."""
    with suppress(ValueError, TypeError, x509.DuplicateExtension, x509.InvalidVersion, x509.UnsupportedGeneralNameType):
        parsed = x509.load_der_x509_certificate(certificate)
        names = [str(name.value) for name in parsed.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)]
        with suppress(x509.ExtensionNotFound):
            alternatives = parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            names = alternatives.get_values_for_type(x509.DNSName) or names
        hosts = [name.lower() for name in names if "." in name and " " not in name and name.isprintable()]
        return " ".join(hosts) or NO_NAMES
    return NO_NAMES


def is_foreign_certificate(names: str, host: str) -> bool:
    """Returns whether a certificate is only for other domains than the host's. `names` is from `certified_names`.

    The answer is False for a private host, an IP address and a certificate that names no host.
    """
    if names in ("", NO_NAMES) or is_private(host) or literal_address(host):
        return False
    own_names = (host, f"*.{host.partition('.')[2]}")
    return not any(name in own_names or same_domain(name.removeprefix("*."), host) for name in names.split())
