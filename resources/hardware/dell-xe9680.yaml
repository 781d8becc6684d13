title: Dell PowerEdge XE9680
summary: An HGX board whose rails may be BlueField-3. The dual-port card beside GPU 4 has the same PCI id, and is no rail.
source: "NVIDIA/k8s-launch-kit: presets"
extends: hgx-h100
recognise: {dmi.product_name: "PowerEdge[ -]XE9680", gpu: "H100|H200"}
rails:
  at: ["0000:1a:00.*", "0000:3c:00.*", "0000:4d:00.*", "0000:5e:00.*", "0000:9c:00.*", "0000:bc:00.*", "0000:cc:00.*",
       "0000:dc:00.*"]
