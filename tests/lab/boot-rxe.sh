#!/bin/bash
# Boots Debian's kernel in QEMU (software emulation) with one Soft-RoCE device, rxe0, and sshd.
#   boot-rxe.sh DIR [PORT [NUMBER]] &      then:  ssh -F DIR/ssh_config rxe[NUMBER] COMMAND
# Guests 1 and 2, in folders side by side, share a cable: rxe0 is then on eth1, 10.20.0.NUMBER, and they have ping,
# perftest and UCX. They can share a kernel too, through a link named `kernel`.
# The guest reaches nothing outside; only 127.0.0.1:PORT leads in. It stops after 15 minutes.
# Needs: qemu-system-x86 busybox kmod cpio openssh-server iproute2 ibverbs-utils ibverbs-providers
#        iputils-ping perftest ucx-utils mawk
set -euo pipefail
mkdir -p "$1"; cd "$1"; port=${2:-2299} number=${3-}
if [ ! -d kernel ]; then
    apt-get download "$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/{print $2}')"
    dpkg-deb -x linux-image-*.deb kernel
fi
version=$(ls kernel/lib/modules)
[ -f "kernel/lib/modules/$version/modules.dep" ] || depmod -b kernel "$version"
rm -rf root; mkdir -p root/{bb,etc,proc,sys,dev,tmp,run/sshd,root,modules,usr/{bin,sbin,lib,lib64}}
for d in bin sbin lib lib64; do ln -s "usr/$d" "root/$d"; done
cp "$(command -v busybox)" root/bb/
programs=(/usr/sbin/sshd /usr/bin/{busybox,ip,rdma,dash,cat,grep,ls,timeout,unshare,ibv_devinfo}
          /usr/lib/*/libibverbs/librxe-*.so)
cable=()
if [ -n "$number" ]; then
    programs+=(/usr/bin/{ping,mawk,ib_write_bw,ucx_perftest} /usr/lib/*/ucx/libuct_ib.so.0)
    rm -f "../end$number"
    cable=(-netdev "dgram,id=cable,local.type=unix,local.path=../end$number,remote.type=unix,remote.path=../end$((3 - number))"
           -device "virtio-net-pci,netdev=cable,mac=52:54:00:00:00:0$number")
fi
for f in "${programs[@]}" $(ldd "${programs[@]}" | grep -o '\s/[^ ]*' | sort -u); do
    install -D "$f" "root$f"
done
ln -s dash root/bin/sh
install -D -m644 /etc/libibverbs.d/rxe.driver root/etc/libibverbs.d/rxe.driver
modprobe -d kernel -S "$version" --show-depends -a virtio_pci virtio_net crc32_generic rdma_rxe \
    rdma_ucm ib_umad dummy 8021q macvlan | awk '$1 == "insmod" && !seen[$2]++ {print $2}' |
    while read -r m; do cp "$m" root/modules/; echo "/modules/${m##*/}"; done >root/modules/order
for key in id host; do [ -f $key ] || ssh-keygen -q -t ed25519 -N '' -C '' -f $key; done
cp host root/etc/host_key; cp id.pub root/etc/authorized_keys
printf 'root:*:0:0::/root:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n' >root/etc/passwd
printf '%s\n' 'HostKey /etc/host_key' 'AuthorizedKeysFile /etc/authorized_keys' 'StrictModes no' \
    'SetEnv PATH=/usr/sbin:/usr/bin:/bb' >root/etc/sshd_config
cat >root/init <<'INIT'
#!/bin/sh
export PATH=/usr/sbin:/usr/bin:/bb; /bb/busybox --install -s /bb
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev; mkdir /dev/shm
hostname "rxe$number"
for m in $(cat /modules/order); do insmod "$m"; done
ip link set lo up; ip addr add 10.0.2.15/24 dev eth0; ip link set eth0 up
rail=eth0
if [ -n "$number" ]; then rail=eth1; ip addr add "10.20.0.$number/24" dev eth1; ip link set eth1 mtu 4200 up; fi
rdma link add rxe0 type rxe netdev $rail
/usr/sbin/sshd -f /etc/sshd_config; echo GUEST READY; sleep 900; poweroff -f
INIT
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd
echo "[127.0.0.1]:$port $(cat host.pub)" >known_hosts
printf '%s\n' "Host rxe$number" 'HostName 127.0.0.1' "Port $port" 'User root' "IdentityFile $PWD/id" \
    "UserKnownHostsFile $PWD/known_hosts" >ssh_config
exec qemu-system-x86_64 -accel tcg -cpu max -m 512 -nodefaults -display none -no-reboot \
    -serial file:console.log -kernel "kernel/boot/vmlinuz-$version" -initrd initrd \
    -append "console=ttyS0 quiet no_timer_check panic=-1 number=$number" \
    -nic "user,model=virtio-net-pci,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:$port-:22" "${cable[@]}"
