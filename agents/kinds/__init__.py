"""Each kind of agent: its parameters, and how it is put together from searches, networks and playbooks."""
