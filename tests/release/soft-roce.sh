#!/usr/bin/env bash
# Probes a real kernel's RDMA device: Soft-RoCE, in an emulated machine.
set -euo pipefail
weft=${WEFT_BIN:-build/bin}/weft
guest=build/soft-roce
mkdir -p $guest
rm -f $guest/console.log

tests/lab/boot-rxe.sh $guest &
emulator=$!
trap 'kill $emulator' EXIT
until grep -qs 'GUEST READY' $guest/console.log; do
    kill -0 $emulator
    sleep 1
done

inside() { ssh -F $guest/ssh_config rxe "$@"; }
probe() { "$weft" probe rxe -F $guest/ssh_config --timeout 300 -o "$guest/$1.json"; }
# expect SNAPSHOT JQ_CONDITION, on its one node
expect() {
    jq --exit-status ".nodes[0] | .hcas[0].ports[0] as \$port | $2" "$guest/$1.json" >/dev/null ||
        { echo "In $guest/$1.json, this does not hold: $2" >&2 && exit 1; }
}
# shellcheck disable=SC2016 # $port is jq's
{
    "$weft" probe --print-script | inside sh -s >$guest/output.txt # the source of tests/probe/soft-roce.txt
    probe plain
    expect plain '.hcas[0] | .name == "rxe0" and .can_open and .guid == "5054:00ff:fe12:3456" and (has("pci") or has("fw") | not)'
    expect plain '$port | .state == "ACTIVE" and .rate == 2.5 and .gid_slots == 1024 and .active_mtu == 1024'
    expect plain '$port.gids[1] == {index: 1, gid: "0000:0000:0000:0000:0000:ffff:0a00:020f", type: "RoCE v2", netdev: "eth0"}'
    expect plain '$port.netdev == "eth0" and $port.counters.link_downed == 0 and .rdma_namespace_mode == "shared"'
    expect plain '.netdevs[] | select(.name == "eth0") | .up and .pci == "0000:00:02.0" and (has("speed") | not)'
    expect plain '.virtual_machine and .iommu == "off" and .gpus == [] and (.modules | index("rdma_rxe"))'

    # Ten addresses take indexes 2 to 11. Removing one leaves a hole, and a VLAN and a macvlan add their own.
    inside 'for i in 1 2 3 4 5 6 7 8 9 10; do ip addr add 10.9.$i.1/24 dev eth0; sleep 0.2; done
        ip link add link eth0 name eth0.7 type vlan id 7; ip addr add 10.7.0.1/24 dev eth0.7; sleep 1
        ip link add link eth0 name net1 type macvlan; ip addr add 10.8.0.1/24 dev net1; sleep 1
        ip addr del 10.9.2.1/24 dev eth0; sleep 1'
    probe busy
    expect busy '[$port.gids[].index] == [0, 1, 2, range(4; 14)]'
    expect busy '[$port.gids[-2:][].netdev] == ["eth0.7", "net1"]'
    expect busy '[.netdevs[-2:][] | [.kind, .up]] == [["vlan", false], ["macvlan", false]]'
}

# A new network namespace, like a Pod's, lists the host's GIDs and none of its interfaces.
"$weft" probe --print-script |
    inside 'unshare --net --mount sh -c "mount -t sysfs sys /sys; ip link set lo up; exec sh -s"' |
    "$weft" import - -o $guest/pod.json
# shellcheck disable=SC2016
expect pod '[.netdevs[].name] == ["lo"] and $port.gids[1].netdev == "eth0"'
echo "The probe read Soft-RoCE correctly."
