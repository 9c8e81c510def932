"""Why the Bridge could not be used. Browsers see these, so none names its address or token."""


class BridgeError(Exception):
    """A stable code, and a sentence that a householder can act on."""

    code: str
    message: str


class BridgeUnreachableError(BridgeError):
    """Nothing answered, or something other than a Bridge did."""

    code = "bridge_unreachable"
    message = "Home Assistant cannot reach the Bridge. Check that it is running."


class TokenRefusedError(BridgeError):
    """The Bridge has another token."""

    code = "bridge_token_refused"
    message = "The Bridge refused Home Assistant's token. Enter the current one under Settings > Devices & services."


class UntrustedCertificateError(BridgeError):
    """TLS could not prove who answered."""

    code = "bridge_certificate_untrusted"
    message = "The Bridge's certificate is not trusted. Reconfigure the integration with its SHA-256 fingerprint."


class UnsupportedVersionError(BridgeError):
    """The two sides share no API version."""

    code = "unsupported_api_version"
    message = "The Bridge and the integration do not match. Update both to the same version."
