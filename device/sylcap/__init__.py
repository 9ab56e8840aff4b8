"""Live captions for deaf and hard-of-hearing people, offline. Start from `Captioner`."""

from sylcap.captioner import Captioner
from sylcap.errors import SylcapError
from sylcap.events import Caption
from sylcap.settings import Settings

__version__ = "0.1.0"
__all__ = ["Caption", "Captioner", "Settings", "SylcapError"]
