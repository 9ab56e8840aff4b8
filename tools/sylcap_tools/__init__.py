"""Offline tools for Sylcap. They run on a workstation, never on the board."""

import sylcap  # noqa: F401  It switches off ONNX Runtime's telemetry, so it must come before any import of that.
