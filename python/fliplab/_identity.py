"""Which work of the user's objects may be reused.

What code does depends on files, globals and packages, and nothing can tell that they are as they
were. So its work is reused only under an identity, a text by which its author vouches for it.
"""

import hashlib
from collections.abc import Iterable, Mapping

from ._config import named

Identities = Mapping[str, str]


def checked(identities: Identities | None, names: Iterable[str]) -> Identities:
    """Refuses an identity that is no text, or that is for none of these `names`."""
    given, known = named("identities", identities), list(names)
    for name, identity in given.items():
        if name not in known:
            raise ValueError(f"`identities` has `{name}`, which is none of your own: {known}")
        if not isinstance(identity, str) or not identity:
            raise TypeError(f'the identity of `{name}` is a text, such as "v1", not {identity!r}')
    return given


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
