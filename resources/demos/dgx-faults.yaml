description: Sixteen DGX H100 on RoCE with planted faults, from a dead rail to a shifted GID table
extends: dgx-roce
hosts: dgx[01-16]
nodes_per_rack: 4
faults:
  dgx03: {mlx5_4: {state: DOWN, link_downed: 12}}
  dgx06: {mlx5_9: {rate: 200}}
  dgx07: {mlx5_0: {mtu: 1500}}
  dgx10: {mlx5_5: {extra_gid: "fd00:5::{host}/64"}}
  dgx12: {mlx5_10: {address: ""}}
  dgx13: {acs: true}
  dgx15: {mlx5_3: {width: 8}}
