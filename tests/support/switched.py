"""Made-up switches for the nodes of a snapshot."""
from __future__ import annotations

from typing import Any

from exports import DGX_RAILS
from wiring import bare_nodes

RAILS = DGX_RAILS.lstrip("=").split(",")


def with_switches(cluster: dict[str, Any], units: list[list[str]], spines: list[list[int]] | None = None,
                  rails: list[str] = RAILS, cores: bool = False) -> dict[str, Any]:
    """A leaf for each unit and rail. Each of `spines` lists the units that it joins, by default all."""
    ports: dict[str, list[dict[str, Any]]] = {}

    def plug(near: str, **far: str) -> str:
        own = ports.setdefault(near, [])
        own.append({"port": str(len(own) + 1), "lanes": 4, "speed": "NDR", **far})
        return str(len(own))

    def cable(lower: str, upper: str) -> None:
        port = plug(lower, switch=upper)
        ports[lower][-1]["far_port"] = plug(upper, switch=lower, far_port=port)

    for unit, hosts in enumerate(units):
        for rail, device in enumerate(rails):
            for host in hosts:
                plug(f"leaf-{unit + 1}-{rail}", host=host, device=device, far_port="1")
    for spine, joined in enumerate([list(range(len(units)))] if spines is None else spines):
        for unit in joined:
            for rail in range(len(rails)):
                cable(f"leaf-{unit + 1}-{rail}", f"spine-{spine + 1}")
        if cores:
            cable(f"spine-{spine + 1}", "core-1")
    return cluster | {"switches": [{"name": name, "link_layer": "InfiniBand", "ports": own}
                                   for name, own in ports.items()]}


def nodes_in_units(*sizes: int, **options: Any) -> dict[str, Any]:
    """gpu01, gpu02 and so on, as a real snapshot of DGX nodes."""
    cluster = bare_nodes(sum(sizes))
    names = [node["name"] for node in cluster["nodes"]]
    starts = [sum(sizes[:unit]) for unit in range(len(sizes))]
    return with_switches(cluster, [names[start:start + size] for start, size in zip(starts, sizes)], **options)
