description: Thirty-two HGX H100 in four units, with their InfiniBand switches and planted cabling faults
extends: infiniband
hosts: gpu[01-32]
switches: {nodes_per_unit: 8, spines: 4, speed: NDR, model: MQM9700}
faults:
  gpu03: {mlx5_3: {leaf: leaf-1-2}, mlx5_4: {leaf: leaf-1-1}}
  gpu08: {mlx5_9: {leaf: leaf-2-5, leaf_port: 1}}
  gpu09: {mlx5_9: {leaf: leaf-1-5, leaf_port: 8}}
  leaf-3-5: {35: {lanes: 1}}
  leaf-3-2: {34: {lanes: 0}, 38: {lanes: 0}}
