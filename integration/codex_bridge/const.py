"""Names that the integration's modules share."""

from typing import Final

DOMAIN: Final = "codex_bridge"
API_VERSION: Final = 2
CONF_FINGERPRINT: Final = "fingerprint"
CONF_SLUG: Final = "slug"
