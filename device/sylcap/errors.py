"""The errors that Sylcap raises. Each message names the cause, and what to do next."""


class SylcapError(Exception):
    """Something that the user can put right."""


class SettingsError(SylcapError):
    """A setting or a settings file is wrong."""


class AudioError(SylcapError):
    """Audio cannot be read."""


class ModelError(SylcapError):
    """A model or a language pack is missing or damaged."""


class DownloadError(ModelError):
    """A downloaded model is damaged. The packaged ones can still caption."""


class BudgetError(SylcapError):
    """No installed set-up fits the memory budget."""


class StoreError(SylcapError):
    """The wearer's words, settings or history cannot be read or saved."""


class WordError(SylcapError):
    """A word cannot be added or removed."""
