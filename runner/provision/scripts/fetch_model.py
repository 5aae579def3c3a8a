"""Downloads a model from the Hugging Face hub, and prints its commit: FOLDER NAME REVISION [PATTERN...]."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import model_info, snapshot_download
from huggingface_hub.errors import HfHubHTTPError

NOT_OFFERED = 3


def main(folder: str, name: str, revision: str, *patterns: str) -> None:
    try:
        commit = model_info(name, revision=revision).sha
        snapshot_download(name, revision=commit, local_dir=folder, allow_patterns=list(patterns) or None)
    except HfHubHTTPError as error:
        print(f"the hub answered with status {error.response.status_code}", file=sys.stderr)
        sys.exit(NOT_OFFERED if error.response.status_code in (401, 403, 404) else 1)
    except Exception as error:  # A download fails with the errors of whichever HTTP library is beneath.
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
    shutil.rmtree(Path(folder, ".cache"), ignore_errors=True)  # The client's notes are no part of the model.
    print(commit)


if __name__ == "__main__":
    main(*sys.argv[1:])
