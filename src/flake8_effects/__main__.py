"""`flake8-effects`, and `python -m flake8_effects`."""

import os
import sys


def main() -> None:
    try:  # importing is most of a short run, so that is where Ctrl-C often lands
        from flake8_effects.frontends import cli

        cli.main()
    except KeyboardInterrupt:
        os._exit(130)


if __name__ == "__main__":
    # `-m` puts the working folder first, where a checked `json.py` would be imported and run.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
