#!/usr/bin/env bash
# Climbs the ladder with the real ping, perftest and ucx_perftest, between two emulated machines that have Soft-RoCE.
set -euo pipefail
weft=${WEFT_BIN:-build/bin}/weft
lab=build/soft-roce-pair
mkdir -p $lab/1 $lab/2
rm -rf $lab/run-* $lab/*/console.log $lab/*/root
ln -sfn ../1/kernel $lab/2/kernel

emulators=()
trap 'kill "${emulators[@]}"' EXIT
# await COMMAND..., unless an emulator has gone
await() {
    until "$@"; do
        for emulator in "${emulators[@]}"; do kill -0 "$emulator"; done
        sleep 1
    done
}
for number in 1 2; do
    tests/lab/boot-rxe.sh $lab/$number $((2290 + number)) $number &
    emulators+=($!)
    await test -d $lab/$number/root # by when the kernel, which they share, is unpacked
done
for number in 1 2; do await grep -qs 'GUEST READY' $lab/$number/console.log; done
cat $lab/[12]/ssh_config >$lab/ssh_config
"$weft" probe 'rxe[1-2]' -F $lab/ssh_config --timeout 300 -o $lab/cluster.json

# verify NAME STATUS JQ_CONDITION OPTION...: `rung("mtu")` is one of the summary's rungs.
verify() {
    local name=$1 expected=$2 condition=$3 status=0
    shift 3
    "$weft" verify --cluster $lab/cluster.json --profile roce --answer interface==eth1 -F $lab/ssh_config --yes \
        --timeout 60 -o "$lab/run-$name" "$@" || status=$?
    [ $status = "$expected" ] || { echo "$name: the exit status is $status, not $expected" >&2 && exit 1; }
    jq --exit-status "def rung(\$name): .rungs[] | select(.rung == \$name); $condition" "$lab/run-$name/summary.json" \
        >/dev/null || { echo "$name: this does not hold: $condition" >&2 && exit 1; }
}

# There is no GPU, so the whole ladder cannot read as passed.
verify predicted 4 '[rung("bootstrap", "mtu", "perftest").status] == ["passed", "passed", "passed"]
    and rung("perftest").measurements[0].value > 0 and rung("nccl-node").status == "not-checked"'
grep -q 'GID index *: 1$' $lab/run-predicted/fabric/*-perftest.txt
verify empty 1 'rung("perftest") | .status == "failed" and (.conclusions[0] | contains("GID 9 is empty"))' \
    --rung perftest --set NCCL_IB_GID_INDEX=9
verify alone 0 'rung("perftest").status == "passed"' --rung perftest --nodelist rxe1
# On Soft-RoCE, UCX drops the datagrams that set up its connections unless its check of their GID is off.
verify ucx 0 'rung("ucx") | .status == "passed" and .measurements[0].value > 0' \
    --rung ucx --answer ucx=rdma --set UCX_UD_VERBS_ETH_DGID_CHECK=n
verify ucx-dropping 1 'rung("ucx") | .status == "failed" and (.conclusions[0] | contains("WARN") | not)' \
    --rung ucx --answer ucx=rdma

# With the cable pulled, and the bootstrap network with it, nothing above is tried.
ssh -F $lab/ssh_config rxe2 ip link set eth1 down
verify pulled 1 '[rung("bootstrap", "mtu", "perftest").status] == ["failed", "failed", "not-checked"]'

sleep 10
for guest in rxe1 rxe2; do
    if ssh -F $lab/ssh_config $guest ps | grep -E 'ib_write_bw|ucx_perftest|sh -s|ping '; then exit 1; fi
done
echo "On Soft-RoCE, UCX passed; perftest passed with the predicted GID, and failed with an empty one."
