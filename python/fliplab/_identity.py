"""Tells whether an object of the user's is still what it was, so that its work can be reused.

It is pickled into a hash, and never loaded. A plain pickle has only the names of functions and
classes, so an edit would go unseen: here the user's own have their code, and all that it refers to.
"""

import dis
import functools
import hashlib
import importlib.metadata
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

# What a class or a module holds that says nothing of how it behaves.
_INCIDENTAL = frozenset(
    "__builtins__ __cached__ __dict__ __doc__ __firstlineno__ __loader__ __slotnames__ __spec__ "
    "__warningregistry__ __weakref__ _abc_impl".split()
)


def identity(thing: object) -> str:
    """Equal only for things that behave alike. One that cannot be pickled is like no other."""
    digest = hashlib.sha256(_environment())
    try:
        _Hasher(SimpleNamespace(write=digest.update)).dump(thing)
    except Exception:  # noqa: BLE001 (pickling runs the user's code)
        return uuid.uuid4().hex
    return digest.hexdigest()[:32]


@functools.cache
def _environment() -> bytes:
    """Stands for Python and every installed package, each by the hashes of its files."""
    packages = importlib.metadata.distributions()
    records = sorted(package.read_text("RECORD") or package.version for package in packages)
    return hashlib.sha256(repr((sys.version, records)).encode()).digest()


def _is_installed(name: str | None) -> bool:
    if name is None or name == "__main__":
        return False
    if name in sys.builtin_module_names:
        return True

    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    is_package = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return is_package or file.is_relative_to(sysconfig.get_path("stdlib"))


class _Hasher(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        content = _content(thing)
        # As a state it is pickled after the thing itself, which it may then refer to.
        return NotImplemented if content is None else (tuple, (), content)


def _content(thing: Any) -> Any:
    """All that shapes a piece of code; None for anything that is pickled as usual."""
    if isinstance(thing, CodeType):
        signature = thing.co_argcount, thing.co_kwonlyargcount, thing.co_varnames, thing.co_flags
        return signature, thing.co_code, thing.co_exceptiontable, thing.co_consts, thing.co_names

    if isinstance(thing, ModuleType):
        return [thing.__name__] if _is_installed(thing.__name__) else _members(thing)

    if isinstance(thing, type):
        return None if _is_installed(thing.__module__) else (thing.__bases__, _members(thing))

    if isinstance(thing, FunctionType):
        # An installed function may still be a wrapper around the user's, which is in its closure.
        is_installed = _is_installed(thing.__globals__.get("__name__"))
        if is_installed and "<" not in thing.__code__.co_qualname:
            return None
        used = [] if is_installed else list(_used_by(thing.__code__, thing.__globals__))
        defaults = thing.__defaults__, thing.__kwdefaults__
        return thing.__code__, defaults, thing.__closure__, vars(thing), used

    if isinstance(thing, functools._lru_cache_wrapper):
        return [thing.__wrapped__]
    return None


def _members(holder: type | ModuleType) -> list[tuple[str, object]]:
    return [(name, member) for name, member in vars(holder).items() if name not in _INCIDENTAL]


def _used_by(code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
    """The globals that it reads, and the modules that it imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for nth, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield namespace.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            level, names = steps[nth - 2].argval, steps[nth - 1].argval
            yield __import__(step.argval, namespace, None, names, level)

    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _used_by(inner, namespace)
