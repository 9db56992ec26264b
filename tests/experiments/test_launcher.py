"""What the launcher does before and after Ray runs. None of these starts it."""

import os
import subprocess
import sys

import pytest

from durbar.engine import InputError
from durbar.experiments import InterruptedRunError
from durbar.experiments.launcher import launch, precautions


def test_rays_switches_are_left_as_the_users_environment_has_them():
    code = """
from durbar.experiments.launcher import precautions
with precautions():
    from ray._private import ray_constants as ray
    print(ray.ENABLE_RAY_CLUSTER, ray.RAY_ENABLE_UV_RUN_RUNTIME_ENV)
print(ray.ENABLE_RAY_CLUSTER, ray.RAY_ENABLE_UV_RUN_RUNTIME_ENV)"""
    environment = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "1"}
    said = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True).stdout
    assert said == "False False\nTrue True\n"


@pytest.mark.parametrize(
    "name", ["ray._private.ray_constants.ENABLE_RAY_CLUSTER", "ray._raylet.AuthenticationTokenLoader"]
)
def test_a_ray_without_the_private_names_is_refused(monkeypatch, name):
    with precautions():  # imports Ray as the launcher would
        pass
    monkeypatch.delattr(name)
    with pytest.raises(InputError, match=f"lacks a switch .*{name.rpartition('.')[2]}.*--workers 0"), precautions():
        pass


def test_a_ray_that_does_not_start_is_one_message(monkeypatch):
    def time_out(**_):
        raise Exception("The current node timed out during startup. This could happen because...")

    with precautions():
        monkeypatch.setattr("ray.init", time_out)
    with (
        pytest.raises(InterruptedRunError, match=r"did not start \(The current node timed out during startup\)"),
        launch(1),
    ):
        pass
