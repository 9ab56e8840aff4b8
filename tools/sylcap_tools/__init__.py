"""Offline tools for Sylcap. They run on a workstation, never on the board."""
