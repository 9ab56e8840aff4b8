"""Live captions for deaf and hard-of-hearing people, offline. Start from `Captioner`."""

import os
from typing import TYPE_CHECKING, Any

from sylcap.errors import SylcapError
from sylcap.events import Caption
from sylcap.settings import Settings

if TYPE_CHECKING:
    from sylcap.captioner import Captioner

__version__ = "0.3.0"
__all__ = ["Caption", "Captioner", "Settings", "SylcapError"]

# Unless told this before it starts, ONNX Runtime stores an identifier of the device and reports usage to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    """Loads numpy and ONNX Runtime only when they are needed, so that the command line can configure them first."""
    if name != "Captioner":
        raise AttributeError(f"module 'sylcap' has no attribute {name!r}")
    from sylcap.captioner import Captioner

    return Captioner
