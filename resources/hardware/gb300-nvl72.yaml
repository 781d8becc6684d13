title: GB300 NVL72 tray
summary: As the GB200 tray, with four ConnectX-8. A card with planes shows a device for each.
source: "NVIDIA/k8s-launch-kit: presets; oracle-quickstart/oci-hpc: playbooks/roles/healthchecks/files/check_gpu_setup.py"
extends: gb200-nvl72
recognise: {gpu: GB300, gpus: ">=2"}
