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


class BridgeOutdatedError(UnsupportedVersionError):
    """The Bridge is the older one."""

    code = "bridge_outdated"
    message = "The Bridge is too old for this integration. Update the Codex Bridge App, or the Bridge that you run."


class IntegrationOutdatedError(UnsupportedVersionError):
    """The integration is the older one."""

    code = "integration_outdated"
    message = "The integration is too old for this Bridge. Update the integration, then restart Home Assistant."


class StandbyError(BridgeError):
    """The Bridge could not start, and only says why."""


class DataDamagedError(StandbyError):
    """A person has to restore its database."""

    code = "data_damaged"
    message = "The Bridge's database is damaged, and was left as it is. Restore a backup. The Bridge's log says more."


class DataTooNewError(StandbyError):
    """It was downgraded."""

    code = "data_too_new"
    message = "The Bridge's data was written by a newer version. Update the Bridge, or restore a backup."


class DiskFullError(StandbyError):
    """It starts once there is room."""

    code = "disk_full"
    message = "The Bridge cannot start, because the disk is full. Free some space."
