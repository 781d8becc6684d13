# The programs that show a service running, also where a container runs it and systemd knows nothing of it.
# A service that is not here is known by its unit, or by a program of its own name.
nvidia-fabricmanager: {programs: [nv-fabricmanager]}
nvidia-imex: {programs: [nvidia-imex]}
nvlsm: {programs: [nvlsm], unit: false} # the fabric manager's unit starts it
kubelet: {programs: [kubelet, kubelite, k3s, k3s-agent, k3s-server]}
