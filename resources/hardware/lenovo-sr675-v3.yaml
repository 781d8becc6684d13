title: Lenovo ThinkSystem SR675 V3
summary: >-
  Eight RTX PRO 6000 without NVLink, and four dual-port ConnectX-7, of which two have no GPU on their switch. The
  BlueField-3 beside GPUs 4 and 5 is no rail.
source: "NVIDIA/k8s-launch-kit: presets"
recognise: {dmi.product_name: "ThinkSystem[ -]SR675[ -]V3*", gpu: RTX PRO 6000, card: ConnectX-7}
not-rails:
  - {role: front-end, cards: [BlueField-3, ConnectX-6 Lx], why: "this machine's rails are its ConnectX-7"}
rails: {cards: [ConnectX-7]}
