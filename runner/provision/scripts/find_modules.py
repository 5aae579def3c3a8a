"""Prints where this interpreter would find the named top-level modules, as JSON. It imports none of them."""

import json
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    found = []
    for name in sys.argv[1:]:
        try:
            module = find_spec(name)
        except (ImportError, ValueError):
            continue
        if module:
            found += module.submodule_search_locations or [module.origin or ""]
    print(json.dumps(found))
