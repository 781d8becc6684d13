title: HGX B300
summary: >-
  Eight B300, each with a ConnectX-8 on the board. A card is one InfiniBand device, two RoCE devices, or one device with
  twelve ports of which four are the planes.
source: "scitix/sichek: components/infiniband/config/default_spec.yaml; crusoecloud/solutions-library: b300-nccltest-cmk-mpijob"
extends: hgx-b200
recognise: {gpu: B300, gpus: ">=5"}
rails: {count: [8, 16, 32]}
