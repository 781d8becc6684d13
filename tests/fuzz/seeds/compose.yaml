x-fabric: &fabric
  NCCL_IB_HCA: ${RAILS:-mlx5_0}
  GLOO_SOCKET_IFNAME: "${NIC}"
services:
  head:
    image: example/vllm-openai:1
    network_mode: host
    environment: {<<: *fabric}
    devices: [/dev/infiniband]
    ulimits: {memlock: {soft: -1, hard: -1}}
    command: m --nnodes 2 --master-addr $$HEAD
    deploy: {resources: {reservations: {devices: [{driver: nvidia, device_ids: ["0,1"]}]}}}
  worker:
    extends: head
    network_mode: service:head
    environment: !override [UCX_TLS=rc, NCCL_DEBUG]
    entrypoint: [sh, -c, "ray start --address ${HEAD:+$HEAD}"]
networks:
  fabric: {driver: macvlan}
