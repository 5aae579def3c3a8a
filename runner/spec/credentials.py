"""Hides the credentials in a URL."""

import re

_SECRETS = re.compile(
    r"(?<=://)[^/\s]+(?=@)|(?<=[?&])([\w-]*(?:token|key|secret|password|sig|credential)[\w-]*=)[^&\s'\"]+",
    re.I,
)


def mask_credentials(text: str) -> str:
    return _SECRETS.sub(lambda found: f"{found[1] or ''}***", text)
