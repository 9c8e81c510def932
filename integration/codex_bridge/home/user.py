"""The system user that Codex's calls run as. It has no login and no token, so it can approve nothing."""

from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.auth.models import User
from homeassistant.core import HomeAssistant

_NAME = "Codex"


def is_codex(user: User) -> bool:
    """Whether this is the system user."""
    return user.system_generated and user.name == _NAME


async def async_get_administrator(hass: HomeAssistant, user_id: str | None) -> User | None:
    """Return the user if it is a person with an administrator's rights."""
    user = await hass.auth.async_get_user(user_id) if user_id else None
    return user if user and user.is_active and user.is_admin and not user.system_generated else None


async def async_get_user(hass: HomeAssistant) -> User:
    """Return the user, made at first need. Traces and the log are for administrators, so it is one."""
    user = next(filter(is_codex, await hass.auth.async_get_users()), None)
    return user or await hass.auth.async_create_system_user(_NAME, group_ids=[GROUP_ID_ADMIN], local_only=True)


async def async_remove_user(hass: HomeAssistant) -> None:
    """Remove the user, if there is one."""
    for user in filter(is_codex, await hass.auth.async_get_users()):
        await hass.auth.async_remove_user(user)
