title: NVIDIA DGX on RoCE
summary: DGX systems with their compute ports in Ethernet mode. Their storage ports are numbered in among the rails.
extends: parts/ethernet
priority: 70
sources:
  DGX: NVIDIA's DGX user guides, and NVIDIA/deepops

recognise:
  needs:
    - {fact: technology, is: RoCE}
    - {fact: dmi.product_name, is: "*DGX*[AHB][123]00*"}

questions:
  - id: model
    step: fabric
    when: {seen.rails: ""}
    kind: choice
    text: Which DGX is it?
    help: The numbers of the compute ports differ between models.
    choices: {H100: H100 or H200, B200: B200, A100: A100 with both storage cards, A100-1: A100 with one storage card}
    open: the rails cannot be named
    default:
      - {when: {seen.machine: dgx-h100}, answer: H100, reason: Recognised on the nodes.}
      - {when: {seen.machine: dgx-b200}, answer: B200, reason: Recognised on the nodes.}
  - id: machine
    default:
      - {when: {model: H100, seen.machine: "|hgx-h100"}, answer: dgx-h100, reason: By the model.}
      - {when: {model: B200, seen.machine: "|hgx-b200"}, answer: dgx-b200, reason: By the model.}
      - {when: {seen.machine: "?*"}, answer: "{seen.machine}", reason: Recognised on the nodes.}
  - id: hcas
    default:
      - {when: {model: A100}, answer: "=mlx5_0,mlx5_1,mlx5_2,mlx5_3,mlx5_6,mlx5_7,mlx5_8,mlx5_9",
         reason: The compute ports with both storage cards fitted.}
      - {when: {model: A100-1}, answer: "=mlx5_0,mlx5_1,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7",
         reason: The compute ports with one storage card fitted.}

settings:
  - set: NCCL_IB_HCA
    value: "{hcas}"
    reason: One rail for each GPU, by whole names (the leading =), and no storage port.
    source: DGX

usual:
  - recipe: NCCL_IB_HCA=mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1
    why: on a DGX H100, mlx5_0 to mlx5_7 take three storage ports and miss a rail, even as prefixes
  - recipe: NCCL_SOCKET_IFNAME=eno1
    when: {attachment: "|host"}
    why: the in-band interface has no fixed name on a DGX, and NCCL fails on a name that matches nothing
  - recipe: NCCL_IB_QPS_PER_CONNECTION=4
    why: it helps only where flows collide on spine links; answer `queue-pairs` to try it
