#!/bin/sh
# Prints what Weft needs to know about this node, as raw text. It changes nothing and needs no root.
#
#   ssh NODE sh -s <probe.sh >node-NODE.txt
#   weft import node-*.txt -o cluster.json
#
# Reads are expected to fail (an empty GID slot, the speed of a port that is down), so there is no `set -e`.
# One grep reads each group of files: a process for each file would cost seconds.
# Lists of paths in sysfs hold no blanks, and are split on purpose.
# shellcheck disable=SC2046,SC2086

# With "yes", `sudo -n` reads what only root can: ACS, the cards' VPD and the LLDP neighbours.
use_sudo=no
tool_seconds=10
# Only `weft probe --scan-fabric` fills this in, on one node of each subnet, since a scan sends packets to every switch.
scan_from=
# The services that machine families need, and their programs. `weft probe` fills these in.
services=
programs=
site_services=no # yes when a site's family adds one, whose program is not known

section() { printf '\n@weft %s\n' "$*"; }
files() { grep -s -H '' "$@" /dev/null; }
have() { command -v "$1" >/dev/null; }
present() {
    for path; do
        if [ -e "$path" ]; then printf '%s\n' "$path"; fi
    done
}

# tool SECTION COMMAND...: an optional program, under a time limit.
tool() {
    if ! have "$2" || ! have timeout; then return 127; fi
    section "$1"
    shift
    timeout -s KILL $tool_seconds "$@"
    status=$?
    section "status $status"
    return $status
}

# Passes on what a tool printed. It stops at the status, since a program that hangs in a driver never closes its pipe.
relay() { sed '/^@weft status /q'; }

identity() {
    section identity
    # enroot leaves no variable, but mounts its lock file in the container.
    enroot=$(grep -qs '^[^ ]* [^ ]* [^ ]* [^ ]* /\.lock ' /proc/self/mountinfo && echo yes)
    printf '%s\n' "slurm_node:${SLURMD_NODENAME-}" "pod:${KUBERNETES_SERVICE_HOST:+yes}" "ssh:${SSH_CONNECTION:+yes}" \
        "container:$enroot${APPTAINER_CONTAINER:+yes}${SINGULARITY_CONTAINER:+yes}"
    printf '%s\n' "slurm_place:${SLURM_TOPOLOGY_ADDR-}"
    date -u +time:%Y-%m-%dT%H:%M:%SZ
    section memlock
    # shellcheck disable=SC3045 # every Linux sh has these
    ulimit -S -l && ulimit -H -l
    section shm
    df -Pk /dev/shm
    section cpu
    grep -m 2 -o -E '^vendor_id.*|^CPU implementer| hypervisor' /proc/cpuinfo
    # Without a configuration, scontrol would search DNS for one.
    if [ -z "${SLURMD_NODENAME-}" ] && { [ -r "${SLURM_CONF:-/etc/slurm/slurm.conf}" ] || [ -d /run/slurm/conf ]; }; then
        names=$(tool slurm-names scontrol show aliases)
        printf '%s\n' "$names"
        name=$(printf '%s\n' "$names" | grep -x '[[:alnum:]_.-][[:alnum:]_.-]*')
        if [ -n "$name" ]; then
            slurm_topology "$name"
            tool slurm-node scontrol show node "$name" | grep -E '^(@weft| *State=|$)'
        fi
    fi
}

# From Slurm 25.05, a bare name is that of a topology.
slurm_topology() {
    shown=$(tool slurm-topology scontrol show topology "$1")
    case $shown in
    *Name=* | *'status 137') printf '%s\n' "$shown" ;;
    *) tool slurm-topology scontrol show topology "node=$1" ;;
    esac
}

system() {
    dmi=/sys/class/dmi/id conf=/proc/sys/net/ipv4/conf
    section system
    files /proc/sys/kernel/hostname /proc/sys/kernel/osrelease /proc/sys/kernel/numa_balancing /proc/modules \
        /proc/sys/net/ipv4/tcp_ecn $conf/*/arp_ignore $conf/*/arp_announce $conf/*/arp_filter $conf/*/rp_filter \
        $dmi/sys_vendor $dmi/product_name $dmi/product_family $dmi/board_vendor $dmi/board_name $dmi/bios_version \
        $dmi/chassis_asset_tag /sys/devices/system/cpu/online /sys/class/infiniband_verbs/*/ibdev \
        /proc/driver/nvidia/version /proc/driver/nvidia/params /sys/module/nvidia/version /sys/module/amdgpu/version \
        /sys/module/ib_core/parameters/netns_mode /opt/rocm/.info/version
    section present
    present /.dockerenv /run/.containerenv /run/secrets/kubernetes.io /proc/modules /sys/class/net /sys/class/infiniband \
        /sys/bus/pci/devices /sys/kernel/iommu_groups /sys/kernel/iommu_groups/0 /dev/infiniband/* \
        /sys/class/infiniband/*/tc/*/traffic_class /sys/class/infiniband/*/device/physfn \
        /sys/class/net/*/bridge /sys/class/net/*/bonding /dev/nvidia[0-9]* /sys/bus/pci/drivers/vfio-pci/*:*
    section usable
    for path in /dev/infiniband/uverbs* /dev/nvidia[0-9]*; do
        if [ -r "$path" ] && [ -w "$path" ]; then echo "$path"; fi
    done
    section links
    ls -ldn /sys/class/net/* /sys/class/net/*/master /sys/class/infiniband/* /sys/class/infiniband/*/device/driver \
        /sys/bus/pci/devices/*
}

network() {
    section net
    cd /sys/class/net && files ./*/ifindex ./*/iflink ./*/type ./*/mtu ./*/flags ./*/operstate ./*/speed \
        ./*/dev_port ./*/uevent ./*/bonding_slave/mii_status ./*/qos/trust ./*/ecn/roce_[nr]p/enable/*
    if ! have ip; then
        section proc-net
        files /proc/net/route /proc/net/if_inet6 /proc/net/fib_trie
        return
    fi
    section ip
    ip -o -batch - <<END || { # busybox has no batches
addr
route show table all
rule
END
        section ip
        if ! { ip -o addr && ip -o route show table all; }; then section status 1; fi
        ip rule
    }
    ip -6 rule
    set -- /sys/devices/virtual/net/*
    if [ $# -gt 1 ]; then
        for kind in veth macvlan; do
            section "kind $kind"
            ip -o link show type $kind
        done
    fi
}

rdma_devices() {
    cd /sys/class/infiniband || return
    zeros=0000:0000:0000:0000:0000:0000:0000
    section rdma
    gids=$(grep -r -s -H -v -x -F -e 0000:$zeros -e fe80:$zeros ./*/ports/*/gids /dev/null)
    printf '%s\n' "$gids"
    wanted=
    for gid in $gids; do
        slot=${gid%%:*}
        wanted="$wanted ${slot%/gids/*}/gid_attrs/types/${slot##*/} ${slot%/gids/*}/gid_attrs/ndevs/${slot##*/}"
    done
    for port in ./*/ports/*; do
        slots=0 # found by halving, which is cheaper than listing them
        for step in 2048 1024 512 256 128 64 32 16 8 4 2 1; do
            if [ -e "$port/gids/$((slots + step - 1))" ]; then slots=$((slots + step)); fi
        done
        if [ -d "$port" ]; then echo "$port/gid_slots:$slots"; fi
        wanted="$wanted $port/state $port/phys_state $port/link_layer $port/rate $port/lid
            $port/counters/*err* $port/counters/link_downed $port/counters/port_xmit_discards $port/counters/VL15_dropped
            $port/hw_counters/*err* $port/hw_counters/link_downed $port/hw_counters/out_of_*"
    done
    files $wanted ./*/fw_ver ./*/node_guid ./*/sys_image_guid ./*/parent ./*/tc/*/traffic_class
    tool ibv_devinfo ibv_devinfo
    if [ -n "$as_root" ]; then tool vpd $as_root grep -s -H -a -c SMDL=SW_MNG ./*/device/vpd; fi
    quality_of_service
    neighbours
}

# What lldpd has already heard. Asking sends nothing.
neighbours() {
    if have lldpctl; then set -- lldpctl -f keyvalue; else set -- lldpcli -f keyvalue show neighbors details; fi
    if have "$1" && ! tool lldp "$@" && [ -n "$as_root" ]; then tool lldp $as_root "$@"; fi
}

quality_of_service() {
    names='' queries=''
    # A bonded RDMA device sits on its first member alone.
    for path in ./*/device/net/* ./*/device/net/*/master/bonding/../lower_*; do
        name=${path##*/} type=
        case $path in */bonding/../*) name=${name#lower_} ;; esac
        case "$names " in *" $name "*) continue ;; esac
        read -r type <"$path/type"
        if [ "$type" = 1 ]; then
            names="$names $name"
            queries="${queries}pfc show dev $name
"
        fi
    done
    if [ -z "$names" ] || ! have timeout; then return; fi
    if have mlnx_qos; then
        for name in $names; do
            tool "mlnx_qos $name" mlnx_qos -i "$name"
            if [ $? = 137 ]; then return; fi
        done
    elif have dcb && [ -n "$(printf %s "$queries" | timeout -s KILL $tool_seconds dcb -force -batch -)" ]; then
        for name in $names; do
            tool "dcb-pfc $name" dcb pfc show dev "$name" && tool "dcb-app $name" dcb -N app show dev "$name"
        done
    fi
}

pci_devices() {
    cd /sys/bus/pci/devices || return
    section pci
    # Network, display and accelerator cards, PCI bridges, NVSwitches and InfiniBand.
    classes=$(grep -s -H -E '^0x(02|03|12|0604|0680|0c06)' ./*/class)
    printf '%s\n' "$classes"
    files $(for class in $classes; do
        at=${class%/class:*}
        echo $at/vendor $at/device $at/subsystem_vendor $at/subsystem_device $at/numa_node \
            $at/max_link_speed $at/max_link_width $at/current_link_speed $at/current_link_width
        if [ "${class#*:0x06}" = $class ]; then echo $at/product_name $at/iommu_group/type; fi
    done)
    section slots
    files /sys/bus/pci/slots/*/address
    if [ -n "$as_root" ] && have lspci; then
        tool acs $as_root lspci -D -vvv -d ::0604 | grep -E '^[0-9a-f@]|ACSCtl|Capabilities: (<|.100)'
    fi
}

gpus() {
    if cd /proc/driver/nvidia/gpus; then
        section nvidia-models
        grep -s -H '^Model:' ./*/information
        section imex-channels
        present /dev/nvidia-caps-imex-channels/*
    fi
    # Status 2 means that this driver does not know one of the fields.
    for more in ,compute_cap,fabric.state,fabric.status,fabric.cliqueId,fabric.clusterUuid \
        ,compute_cap,fabric.state,fabric.status ,compute_cap ''; do
        tool nvidia-gpus nvidia-smi --query-gpu=index,pci.bus_id,name$more --format=csv,noheader
        status=$?
        if [ $status != 2 ]; then break; fi
    done
    if [ $status = 0 ]; then # all three at once, since each start of nvidia-smi is slow
        tool nvlink nvidia-smi nvlink -R | {
            tool nvlink-status nvidia-smi nvlink -s </dev/null | {
                tool nvidia-topo nvidia-smi topo -m </dev/null
                relay
            }
            relay
        }
    fi
    if cd /sys/class/kfd/kfd/topology/nodes; then
        section kfd-nodes
        present ./*
        section kfd
        grep -s -H -E '^(domain|location_id|type|node_to|weight) ' ./*/properties ./*/io_links/*/properties
    fi
}

running() {
    section services
    printf '%s\n' $services
    section processes
    set -- -e kthreadd
    for name in $programs; do set -- "$@" -e "$name"; done
    grep -s -h -x -F "$@" /proc/[0-9]*/comm
    first_thread=
    read -r first_thread </proc/2/comm # hidden in a container, and by hidepid
    if [ $site_services = yes ] || [ "$first_thread" != kthreadd ]; then tool units systemctl is-active $services; fi
}

software() {
    set --
    blanks=$IFS
    IFS=':
'
    # In the loader's order, then where vendors install.
    # shellcheck disable=SC2013
    for folder in ${LD_LIBRARY_PATH-} $(grep -s -h '^/' /etc/ld.so.conf /etc/ld.so.conf.d/*.conf) \
        /usr/lib64 /usr/lib /usr/local/lib /usr/local/cuda/lib64 /usr/local/nvidia/lib64 /usr/local/gib/lib64 \
        /opt/rocm/lib /opt/hpcx/ucx/lib /opt/hpcx/nccl_rdma_sharp_plugin/lib /opt/amazon/*/lib* /opt/aws-ofi-*/lib \
        /opt/cray/libfabric/*/lib64; do
        for name in libnccl.so.2 librccl.so.1 libucp.so.0 libibverbs.so.1 libfabric.so.1 \
            libnccl-net.so libnccl-net-ofi.so librccl-net.so; do
            if [ -e "$folder/$name" ]; then set -- "$@" "$folder/$name"; fi
        done
    done
    IFS=$blanks
    section libraries
    present "$@"
    for prefix in "${VIRTUAL_ENV-}" "${CONDA_PREFIX-}" "${HOME-}/.local" /opt/conda /usr/local; do
        if [ -n "$prefix" ]; then present "$prefix"/lib/python3*/*-packages/nvidia_nccl_*.dist-info; fi
    done
    section library-links
    if [ $# -gt 0 ]; then ls -ldn "$@"; fi
    if [ -d /opt/rocm ]; then
        section rccl-header
        grep -s 'define NCCL_VERSION_CODE' /opt/rocm/include/rccl/rccl.h
    fi
    configs "${NCCL_CONF_FILE:-${HOME-}/.nccl.conf}" /etc/nccl.conf "${HOME-}/.rccl.conf" /etc/rccl.conf
    ucx "$@"
}

configs() {
    for path; do
        if [ -f "$path" ] && [ -r "$path" ]; then
            section "config $path"
            sed 's/.*/|&|/' "$path" # the bars keep blanks and CRs, which NCCL does not trim
        fi
    done
}

# ucx LIBRARY...: the UCX whose ucx_info is on PATH, or else the first that is found.
ucx() {
    folder='' system=/etc/ucx/ucx.conf
    if shown=$(tool ucx ucx_info -v); then
        folder=$(command -v ucx_info)
        folder=${folder%/*}/../lib
        case $shown in *'Library path: /'*) folder=${shown#*Library path: } folder=${folder%%/libucs.so*} ;; esac
    else
        for path in "$@" "${CONDA_PREFIX:-/opt/conda}"/lib/libucp.so.0 "${HPCX_UCX_DIR:-/opt/ucx}"/lib/libucp.so.0 \
            /opt/hpcx*/ucx/lib/libucp.so.0 /usr/local/ucx/lib/libucp.so.0; do
            case $path in */libucp.so.0) if [ -e "$path" ]; then folder=${folder:-${path%/*}}; fi ;; esac
        done
        case $folder in
        '') ;;
        # Debian has ucx_info in a package of its own.
        /lib/*-linux-gnu | /usr/lib/*-linux-gnu) shown=$(tool ucx dpkg-query -s libucx0 | sed -n 's/^Version:/version:/p; /^@weft /p') ;;
        *) shown=$(LD_LIBRARY_PATH=$folder && export LD_LIBRARY_PATH && tool ucx "$folder/../bin/ucx_info" -v) ;;
        esac
    fi
    printf '%s\n' "$shown"
    # From the strongest file to the weakest. Only the system's UCX reads the system's file.
    set -- ${UCX_CONFIG_DIR:+"$UCX_CONFIG_DIR/ucx.conf"} "${HOME-}/ucx.conf"
    if [ -n "$folder" ] && cd "$folder"; then
        section ucx-library
        present "$PWD/libucp.so.0"
        case $shown in *[vV]ersion*' 1.1'[0-6].*) set -- "$@" "${PWD%/*}/etc/ucx.conf" ;; esac
        case $PWD in
        /lib* | /usr/lib*) ;;
        *)
            set -- "$@" "${PWD%/*}/etc/ucx/ucx.conf"
            case $shown in *--sysconfdir=/etc*) ;; *) system= ;; esac
            ;;
        esac
    fi
    configs "$@" "$system"
}

facts() {
    identity
    system
    network
    rdma_devices
    pci_devices
    gpus
    software
}

main() {
    if [ -n "${ZSH_VERSION-}" ]; then emulate sh; fi # some login scripts exec zsh
    export LC_ALL=C PATH="$PATH:/usr/sbin:/usr/bin:/sbin:/bin"
    unset QUOTING_STYLE GREP_OPTIONS CDPATH
    section begin 1
    as_root=
    if [ -O /proc/cpuinfo ]; then
        as_root='env'
    elif [ $use_sudo = yes ]; then
        as_root='sudo -n'
        section sudo
    fi
    # The built-in services all serve NVIDIA's GPUs. A node has thousands of processes, so they are read meanwhile.
    if [ -n "$scan_from" ]; then
        if have ibnetdiscover; then tool scan $as_root ibnetdiscover $scan_from; fi
    elif [ -n "$services" ] && { [ $site_services = yes ] || [ -d /proc/driver/nvidia ] || have nvidia-smi; }; then
        running | {
            facts </dev/null
            relay
        }
    else
        facts
    fi
    section end
}

# The script itself arrives on standard input, which no tool may read.
main </dev/null 2>/dev/null
