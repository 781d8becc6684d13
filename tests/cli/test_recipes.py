"""Well-known recipes, checked against the demo of their platform, draw their known faults and nothing else."""
import pytest
from weft_paths import weft_json

DGX_LIST = ",".join(f"mlx5_{n}:1" for n in range(8))
COREWEAVE_IB = "NCCL_SOCKET_IFNAME=eth0 NCCL_IB_HCA=ibp NCCL_NET_PLUGIN=none UCX_NET_DEVICES=eth0 UCX_TLS=tcp"
COREWEAVE_ROCE = ("NCCL_SOCKET_IFNAME=eth0 NCCL_IB_HCA=ibp NCCL_IB_ADDR_FAMILY=AF_INET6 NCCL_IB_TC=96"
                  " LD_LIBRARY_PATH=/opt/hpcx/nccl_spectrum-x_plugin/lib:$LD_LIBRARY_PATH")
LUMI = "NCCL_SOCKET_IFNAME=hsn NCCL_NET_GDR_LEVEL=3"
PCIE = ("NCCL_P2P_DISABLE=0 NCCL_SHM_DISABLE=0 NCCL_IB_DISABLE=1 NCCL_DEBUG=WARN NCCL_ALGO=Ring NCCL_PROTO=Simple"
        " NCCL_NTHREADS=64")
RECIPES = [
    ("coreweave-ib", COREWEAVE_IB, []),
    ("coreweave-ib", COREWEAVE_IB + " NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=NET", ["debug-hides-network", "debug-left-on"]),
    ("coreweave-roce", COREWEAVE_ROCE, []),
    ("coreweave-roce", COREWEAVE_ROCE + " NCCL_IB_HCA=net1,net2", ["hca-no-match"]),
    ("dgx-roce", f"NCCL_IB_HCA={DGX_LIST} NCCL_SOCKET_IFNAME=eno3 NCCL_IB_QPS_PER_CONNECTION=4 NCCL_IB_GID_INDEX=3"
                 " NCCL_ALGO=TREE NCCL_PROTO=LL128 NCCL_IB_TC=106",
     ["algorithm-too-narrow", "hca-port-down", "hca-prefix-overmatch", "hca-rail-unused", "hca-rate-mismatch",
      "protocol-unsafe"]),
    ("lumi-slingshot", LUMI, []),
    ("lumi-slingshot", LUMI + " NCCL_MIN_CHANNELS=32 MSCCLPP_READ_ALLRED=1 RCCL_MSCCLPP_ENABLE=1",
     ["unknown-variable"]),
    ("pcie", PCIE, ["tuning-forced"] * 3),
]


@pytest.mark.parametrize("demo, settings, rules", RECIPES)
def test_a_recipe_draws_its_known_faults(demo, settings, rules):
    script = "#!/bin/bash\n" + "".join(f"export {setting}\n" for setting in settings.split())
    report = weft_json("check", "-", "--cluster", f"demo:{demo}", "--nccl", "2.27", input=script, status=None)
    assert sorted(finding["rule"] for finding in report["findings"]) == rules
