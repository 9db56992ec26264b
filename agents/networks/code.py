"""The code of a user's model. A network's file carries it, so that it plays the same after an edit, and on any machine.

Such a file is no longer only data. Its code runs only if this user has trained with the same code, or has agreed to it.
"""

import json
import shlex
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

from filelock import FileLock
from pydantic import Base64Bytes, Field

from durbar.engine.compiled.cache import cache_root
from durbar.engine.inputs import InputError, Schema, parse_spec
from durbar.engine.loading.opened import hash_of
from durbar.engine.loading.trusting import is_known, remember, token
from durbar.engine.loading.usercode import UserCode, load_code

MAX_BYTES = 50 * 2**20  # safetensors allows twice this for its metadata
Relative = Annotated[str, Field(pattern=r"^([^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*$")]  # it cannot lead out of a folder
_is_vouched_for = ContextVar("is_vouched_for", default=False)


class ModelCode(Schema):
    spec: str  # module:factory(parameters)
    files: dict[Relative, Base64Bytes] = {}  # noqa: RUF012
    installed: str = ""  # in place of those, a hash of the installed package's

    @property
    def hash(self) -> str:
        return token(self.model_dump_json())

    @property
    def reference(self) -> str:
        return parse_spec(self.spec).name

    def unpacked(self) -> Path:
        """A folder on this machine with its files."""
        root = cache_root() / "models" / self.hash
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root.with_suffix(".lock")):
            for name, data in self.files.items():
                if not (path := root / name).is_file() or path.read_bytes() != data:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
        return root

    def load(self) -> UserCode:
        """This runs it."""
        code = load_code(self.reference, [] if self.installed else [self.unpacked()])
        if self.installed and _hash_of(code) != self.installed:
            raise InputError(f"{code.module} has changed since this network was trained; install it as it was")
        return code

    @property
    def is_trusted(self) -> bool:
        return _is_vouched_for.get() or is_known(self.model_dump_json())

    def trust(self) -> None:
        remember([self.model_dump_json()])

    def require_trust(self, path: Path) -> None:
        if not self.is_trusted:
            place = "" if self.installed else f" in {self.unpacked()}"
            command = shlex.join(["durbar", "trust", str(path)])
            raise InputError(
                f"{path} would run code that you have not run before ({self.spec}); read it{place}, and if you trust "
                f"it, run `{command}`"
            )


@contextmanager
def vouched_for() -> Iterator[None]:
    """For a run's own copies of networks. The question was put where the run began, which a worker cannot know."""
    before = _is_vouched_for.set(True)
    try:
        yield
    finally:
        _is_vouched_for.reset(before)


def pack(spec: str, folders: Sequence[Path]) -> tuple[ModelCode, UserCode]:
    """The code that the user has named, as it is now. Its files are those that a run would keep of a bot."""
    reference = parse_spec(spec).name
    if ":" not in reference:
        raise InputError(f"name the function that makes it, as in my_model:make, and not {spec!r}")
    code = load_code(reference, folders)
    if code.module == "__main__":
        raise InputError("a network carries its model's code, so that needs a file; move it out of the script")
    if not code.folders:
        return ModelCode(spec=spec, installed=_hash_of(code)), code
    files = {name: path.read_bytes() for name, path in sorted(code.files().items())}
    if sum(map(len, files.values())) > MAX_BYTES:
        raise InputError(f"its files are larger than the limit of {MAX_BYTES // 2**20} MB; install it as a package")
    texts = {name: data.replace(b"\r\n", b"\n") for name, data in files.items() if name.endswith(".py")}
    return ModelCode(spec=spec, files={name: b64encode(data) for name, data in (files | texts).items()}), code


def _hash_of(code: UserCode) -> str:
    return token(json.dumps({name: hash_of(path) for name, path in sorted(code.files().items())}))
