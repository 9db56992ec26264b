"""The one place that starts Ray. A local Ray listens on loopback only, demands a token, and contacts nothing."""

import ipaddress
import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import psutil
from loky import cpu_count

from durbar.engine.inputs import InputError
from durbar.experiments.errors import InterruptedRunError

TESTED_RAY = "2.61.*"
# A head that `ray.init` did not start still reports that its statistics are off, unless it has nowhere to report to.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}
_SET_BY_RAY = "RAY_CLIENT_MODE", "PYTHONBREAKPOINT"
_OBJECT_STORE_BYTES = 100 * 2**20  # and 10 MB a worker: results pass through it, and nothing stays
_private: list[Path] = []  # the folder of the Ray that this process started, while that runs
_joined: list[str] = []  # the address of the cluster that this process joined, while it is connected


def ends_with_the_work() -> bool:
    """Whether `launch` made the connection in use, so that all its tasks end when the work does."""
    return bool(_private or _joined)


def is_private() -> bool:
    """Whether the Ray in use is one that `launch` started, which cannot grow and has no other users."""
    return bool(_private)


@contextmanager
def launch(workers: int | None = None, address: str | None = None) -> Iterator[Any]:
    """Yield the `ray` module, connected: to the Ray that the caller has started, which is left running; else to the
    cluster at `address` or `RAY_ADDRESS`; else to a new local one with `workers` CPUs, which is stopped afterwards."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield sys.modules["ray"]
        return
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    with ExitStack() as stack:
        yield _start(stack, workers or cpu_count()) if address == "local" else _join(stack, address)


@contextmanager
def precautions() -> Iterator[Path]:
    """The environment in which to start Ray's processes on this machine. Yields their private folder."""
    # Ray's sockets lie under this folder, and their paths may not pass about 100 bytes.
    parent = "/tmp" if len(tempfile.gettempdir()) > 20 and os.access("/tmp", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="durbar-", dir=parent, ignore_cleanup_errors=True) as folder:
        # Without this file in its home, Ray asks the cloud metadata addresses where it is running.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}\n")
        private = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32), "RAY_TMPDIR": folder}
        with _environment(_QUIET | private), _ray_switches(loopback=True):
            yield Path(folder)


@contextmanager
def private_home(folder: Path) -> Iterator[dict[str, str]]:
    """Point the home folder at `folder`, for Ray's own processes to inherit. Yields what workers need to undo that."""
    name = "USERPROFILE" if os.name == "nt" else "HOME"
    real = {name: str(Path.home())}
    with _environment({name: str(folder)}):
        yield real


def _start(stack: ExitStack, workers: int) -> Any:
    folder = stack.enter_context(precautions())
    import ray

    afterwards, others = stack.enter_context(ExitStack()), set(psutil.Process().children(recursive=True))
    _private.append(folder)
    stack.callback(_private.clear)
    stack.callback(_shut_down, ray)
    with _signals_held(), private_home(folder) as real_home, warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", r"os\.fork\(\) was called"
        )  # by JAX; Ray's children run a new program at once
        try:
            ray.init(
                address="local",
                num_cpus=workers,
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES + 10 * 2**20 * workers,
                runtime_env={"env_vars": real_home},
                logging_level=logging.ERROR,
            )
        except Exception as error:  # Ray raises a plain one when its node is slow to start
            cause = str(error).strip().partition("\n")[0].partition(". ")[0]
            raise InterruptedRunError(f"Ray did not start ({cause}); on a busy machine, try --workers 0") from error
        ours = [str(process.pid) for process in set(psutil.Process().children(recursive=True)) - others]
        command = [sys.executable, "-P", str(Path(__file__).parent / "cluster/cleanup.py"), str(folder), *ours]
        afterwards.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
    return ray


def _join(stack: ExitStack, address: str) -> Any:
    loopback = address != "auto" and _reach(address)
    stack.enter_context(_environment(_QUIET))
    stack.enter_context(_ray_switches(loopback))
    import ray

    _joined.append(address)
    stack.callback(_joined.clear)
    stack.callback(_shut_down, ray)
    try:
        with _signals_held():
            ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {' '.join(str(error).split())}") from None
    return ray


def _reach(address: str) -> bool:
    """Whether the cluster is on loopback. Ray itself would go on trying a wrong address for minutes."""
    if "://" in address:
        kind = "Ray Client's" if address.startswith("ray://") else "a dashboard's"
        raise InputError(
            f"{address} is {kind} address, and Durbar's driver must run on a node; start it there, or with ray job "
            "submit, and give the head node's HOST:PORT"
        )
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdigit() or int(port) > 65535:
        raise InputError(f"cannot read the address {address!r}; give the head node's HOST:PORT, or auto")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), timeout=10) as connection:
            return ipaddress.ip_address(connection.getpeername()[0]).is_loopback
    except OSError as error:
        raise InputError(f"no Ray cluster answers at {address} ({error.strerror or error}); check it") from None


def _shut_down(ray: Any) -> None:
    with _signals_held():
        ray.shutdown()


@contextmanager
def _ray_switches(loopback: bool) -> Iterator[None]:
    """Ray reads these from the environment once, at import, and the caller may use it before or after us. So they are
    set in Ray itself, under private names, and in the environment only for the processes that it starts."""
    switches = {
        "ENABLE_RAY_CLUSTER": not loopback,
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": False,
    }  # or `uv run` uploads the folder
    try:
        constants = import_module("ray._private.ray_constants")
        before = {name: getattr(constants, name) for name in switches}
        forget_token = import_module("ray._raylet").AuthenticationTokenLoader.instance().reset_cache
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"Ray {metadata.version('ray')} lacks a switch that Durbar needs to keep it off the network ({error}); "
            f"install ray=={TESTED_RAY}, or use --workers 0"
        ) from None
    vars(constants).update(switches)
    forget_token()
    inherited = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"} | (
        {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"} if loopback else {}
    )
    try:
        with _environment(inherited):
            yield
    finally:
        vars(constants).update(before)
        forget_token()


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in (*changes, *_SET_BY_RAY)}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _signals_held() -> Iterator[None]:
    """Hold Ctrl-C back, since a Ray that is half started or half stopped leaves processes behind. This also undoes
    the SIGTERM handler that Ray installs."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, frame: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if received:
        signal.raise_signal(received[0])
