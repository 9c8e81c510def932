"""One picture from a camera."""

from base64 import b64encode
from io import BytesIO
from typing import Any, Final

import probatio
from homeassistant.components.camera import async_get_image
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from PIL import Image, ImageOps

from .access import HomeRefusalError, Level
from .operations import HomeCall, Operation

_LARGEST: Final = (1280, 1280)


def _redrawn(content: bytes) -> str:
    """Return a small JPEG in Base64. Only the pixels are kept, since metadata can say where the camera is."""
    with Image.open(BytesIO(content)) as original:
        original.thumbnail(_LARGEST)
        picture = ImageOps.exif_transpose(original).convert("RGB")
    picture.info.clear()
    output = BytesIO()
    picture.save(output, "JPEG", quality=80)
    return b64encode(output.getvalue()).decode()


async def _take(call: HomeCall, args: dict[str, Any]) -> dict[str, str]:
    try:
        image = await async_get_image(call.hass, args["entity_id"])
        data = await call.hass.async_add_executor_job(_redrawn, image.content)
    except (HomeAssistantError, OSError) as error:
        # The error can hold the camera's address, and with it a password.
        message = "The camera gave no usable picture. Check that it is on and reachable."
        raise HomeRefusalError("camera_unavailable", message) from error
    return {"content_type": "image/jpeg", "data": data}


CAMERA_STILL = Operation(
    Level.READ,
    probatio.Schema({probatio.Required("entity_id"): cv.entity_domain("camera")}),
    _take,
    screened=False,
    needs=("camera",),
)
