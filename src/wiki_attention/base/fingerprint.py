"""Short names for a set of inputs, by which a stage knows that its output is current."""

import hashlib
import json


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:16]
