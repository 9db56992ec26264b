"""A real cluster of several nodes, on loopback. Make it within the launcher's `precautions`."""

import pytest

from durbar.engine.compiled.cache import cache_root
from durbar.experiments.launcher import private_home


class Cluster:
    """A head that has no CPU, as on most real clusters, and nodes that come and go."""

    def __init__(self, folder, **head):
        from ray.cluster_utils import Cluster

        self.folder, self.nodes, self.cache = folder, [], cache_root()
        with private_home(folder):
            self.ray = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False} | head)
        self.address = self.ray.address

    def add(self, cpus=1, gpus=0, **environment):
        with private_home(self.folder), pytest.MonkeyPatch.context() as patch:
            for name, value in {"DURBAR_CACHE": str(self.cache), **environment}.items():
                patch.setenv(name, value)
            self.nodes.append(self.ray.add_node(num_cpus=cpus, num_gpus=gpus, object_store_memory=80 * 2**20))

    def lose(self):
        self.ray.remove_node(self.nodes.pop(0), allow_graceful=False)
