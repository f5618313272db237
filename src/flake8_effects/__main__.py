"""`python -m flake8_effects`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first, where a checked `json.py` would be imported and run.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from flake8_effects.frontends.cli import main

    main()
