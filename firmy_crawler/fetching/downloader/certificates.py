"""Refuses an https response under another site's certificate. Shared hosting then shows that other site's pages."""

from contextlib import suppress

from cryptography import x509
from scrapy import Request
from scrapy.http import Response

from ...domains import host_of, same_domain
from ..failures import ForeignCertificate
from .private_addresses import is_private, literal_address
from .session import session_of

# The cache drops a response's certificate, but keeps its headers.
NAMES_HEADER = "X-Firmy-Certificate-Names"
NO_NAMES = "-"


class CertificateNamesMiddleware:
    """Writes the names from a response's certificate into a header, before the response is cached."""

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Adds the header to a new https response. A cached one that lacks it is requested again."""
        session = session_of(request)
        if not session or not request.url.startswith("https:"):
            return response
        if "cached" not in response.flags:
            known, certificate = session.certificate_names, response.certificate
            if certificate not in known:
                known[certificate] = " ".join(certified_names(certificate)) or NO_NAMES
            response.headers[NAMES_HEADER] = known[certificate]
        elif NAMES_HEADER not in response.headers:  # Another program cached it, so its certificate is unknown.
            return request.replace(meta=request.meta | {"dont_cache": True})
        return response


class CertificateCheckMiddleware:
    """Raises ForeignCertificate if the names in that header are another site's."""

    def process_response(self, request: Request, response: Response) -> Response:
        session = session_of(request)
        if session and session.checks_certificates and request.url.startswith("https:"):
            names, host = (response.headers.get(NAMES_HEADER) or b"").decode("latin-1"), host_of(request.url)
            if names not in ("", NO_NAMES) and not _is_certified_for(names.split(), host):
                raise ForeignCertificate(host)
        return response


def has_nameless_certificate(response: Response) -> bool:
    """Returns whether the response came under a certificate that names no host, as a server's default one does."""
    return response.url.startswith("https:") and response.headers.get(NAMES_HEADER) == NO_NAMES.encode()


def certified_names(certificate: object) -> list[str]:
    """Returns the hosts that a certificate is for. A common name such as `server` is no host, and is left out."""
    with suppress(ValueError, TypeError, x509.DuplicateExtension, x509.InvalidVersion, x509.UnsupportedGeneralNameType):
        parsed = x509.load_der_x509_certificate(certificate)  # type: ignore[arg-type]
        names = [str(name.value) for name in parsed.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)]
        with suppress(x509.ExtensionNotFound):
            alternatives = parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            names = alternatives.get_values_for_type(x509.DNSName) or names
        return [name.lower() for name in names if "." in name and " " not in name and name.isprintable()]
    return []


def _is_certified_for(names: list[str], host: str) -> bool:
    """Returns whether one of a certificate's names is in the host's domain. A private host or an IP address passes."""
    if host in names or f"*.{host.partition('.')[2]}" in names or is_private(host) or literal_address(host):
        return True
    return any(same_domain(name.removeprefix("*."), host) for name in names)
