apiVersion: v1
kind: Service
metadata:
  name: weft-node-8c81feac
  labels:
    app.kubernetes.io/name: weft-node-8c81feac
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: weft-node-8c81feac
---
apiVersion: v1
kind: Pod
metadata:
  name: weft-node-8c81feac-n0
  labels:
    app.kubernetes.io/name: weft-node-8c81feac
spec:
  restartPolicy: Never
  hostname: n0
  subdomain: weft-node-8c81feac
  terminationGracePeriodSeconds: 1
  activeDeadlineSeconds: 1260
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                  - oci-01
  containers:
    - name: main
      image: "i:1"
      env:
        - name: WEFT_NODE
          value: "oci-01"
        - name: WEFT_SERVICE
          value: "weft-node-8c81feac"
      command: [bash, -c]
      args:
        - |
          for peer in n0 n1; do
              until getent hosts "$peer.$WEFT_SERVICE" >/dev/null; do sleep 2; done
          done
          bash -c '#!/bin/sh
          # What `weft verify` runs on a node. Weft appends the tests of one round, and a call of `main`.
          # Each line of output names its node and its test, so that many can share a stream.
          # Nothing is written to the node, and however the script ends, all that it started is ended too.

          patience=60
          settings='\'''\'' # the plan'\''s, as shell code
          patience=20 # seconds for which clients wait for their servers to start

          say() { printf '\''\n@v %s - %s\n'\'' "$WEFT_NODE" "$*"; }

          # check KEY COMMAND...: labels its output, and adds its status.
          check() {
              key=$1
              shift
              {
                  "$@" 2>&1
                  printf '\''\n@status %s\n'\'' $?
              } | {
                  trap '\'''\'' TERM # it ends when the command does, and first prints what it holds
                  exec awk -v lead="@v $WEFT_NODE $key " '\''NF { print lead substr($0, 1, 900); fflush() }'\''
              }
          }

          # limited SECONDS COMMAND...: for a command that starts no others. It stays in our process group.
          limited() { timeout ${gnu_timeout:+--foreground} -k 3 "$@"; }

          # GNU'\''s timeout makes a process group. This stays in it, to end it with us, and to end what outlives the command.
          # shellcheck disable=SC2016
          tether='\''(trap "" TERM
          while kill -0 $PPID; do kill -0 "$WEFT_SCRIPT" || kill $PPID; sleep 1; done
          kill -s KILL 0) >/dev/null 2>&1 &
          '\''

          # settled SECONDS COMMAND...: under a time limit, with the plan'\''s settings.
          settled() {
              seconds=$1
              shift
              timeout -k 3 "$seconds" "$shell" -c "${gnu_timeout:+$tether}$settings"'\''
          exec "$@"'\'' weft "$@"
          }

          # near DEVICE SECONDS COMMAND...: the same, on the CPUs beside an RDMA device if that can be had.
          near() {
              cpus=$(cat "/sys/class/infiniband/$1/device/local_cpulist" 2>/dev/null)
              seconds=$2
              shift 2
              if [ -n "$cpus" ] && taskset -c "$cpus" true 2>/dev/null; then set -- taskset -c "$cpus" "$@"; fi
              settled "$seconds" "$@"
          }

          # client COMMAND...: tries again while its server is not listening yet.
          client() {
              while :; do
                  said=$("$@" 2>&1)
                  status=$?
                  case $said in *"Couldn'\''t connect to"* | *"client failed. connect() failed"*) ;; *) break ;; esac
                  if [ "$(date +%s)" -gt $((began + patience)) ]; then break; fi
                  sleep 1
              done
              printf '\''%s\n'\'' "$said"
              return "$status"
          }

          # reach ADDRESS
          reach() { limited 15 ping -q -c 1 -w 4 "$1"; }

          # carry INTERFACE FROM TO [MTU]: prints the largest of some usual packet sizes that passes unfragmented.
          carry() {
              interface=$1 from=$2 to=$3 full=${4:-128} headers=28
              case $to in *:*) headers=48 ;; esac
              packet "$full" 4 && return
              packet 128 3 || return
              for size in 8192 4200 4096 2044 1500 1280; do
                  if [ $size -lt "$full" ] && packet $size 1; then return; fi
              done
          }

          packet() {
              limited 15 ping -n -q -c 1 -i 0.3 -w "$2" -M '\''do'\'' -I "$interface" -I "$from" -s $(($1 - headers)) "$to" &&
                  echo "@passes $1"
          }

          # A write fails once Weft has gone or hung up. The count serves when even that cannot be told.
          guard() {
              trap '\'''\'' PIPE
              trap '\''left=0'\'' TERM HUP
              left=$1
              while [ "$left" -gt 0 ] && echo; do
                  left=$((left - 1))
                  sleep 1
              done
              trap '\'''\'' TERM
              kill -s TERM 0
              sleep 4
              kill -s KILL 0
          }

          # main SECONDS
          main() {
              export WEFT_NODE="${WEFT_NODE:-${SLURMD_NODENAME-}}" WEFT_SCRIPT=$$$ LC_ALL=C PATH="$PATH:/usr/sbin:/usr/bin:/sbin:/bin"
              for tool in timeout awk; do
                  if ! command -v $tool >/dev/null; then say "lacks $tool" && return; fi
              done
              shell=$(command -v bash || echo sh)
              gnu_timeout=$(timeout --foreground 5 echo yes 2>/dev/null)
              began=$(date +%s)
              say begin
              guard "$1" 2>/dev/null &
              guard=$!
              (
                  tests
                  wait
              )
              kill -s KILL $guard
              say end
              trap '\'''\'' TERM
              kill -s TERM 0
          }

          patience=60
          settings='\''unset NCCL_IB_GID_INDEX
          export NCCL_SOCKET_IFNAME=eth0
          export NCCL_IB_HCA='\''\'\'''\''=mlx5_0,mlx5_1,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7,mlx5_8,mlx5_9,mlx5_10,mlx5_12,mlx5_13,mlx5_14,mlx5_15,mlx5_16,mlx5_17'\''\'\'''\''
          export NCCL_NET=IB
          export UCX_TLS=tcp
          export UCX_NET_DEVICES=eth0
          export NCCL_IB_ADDR_FAMILY=AF_INET
          export NCCL_IB_TC=41
          export NCCL_IB_SL=0
          export NCCL_IB_TIMEOUT=22
          export NCCL_IB_SPLIT_DATA_ON_QPS=0
          export NCCL_CUMEM_ENABLE=0
          export NCCL_IGNORE_CPU_AFFINITY=1
          export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          '\''
          tests() {
          case $WEFT_NODE in
          '\''oci-01'\'')
          check 0 settled 330 bash -c '\''export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH
          unset NCCL_DEBUG_FILE
          exec timeout --foreground -k 3 300 all_reduce_perf -b 8 -e 2G -f 2 -g 8
          '\'' &
          ;;
          '\''oci-02'\'')
          check 1 settled 330 bash -c '\''export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH
          unset NCCL_DEBUG_FILE
          exec timeout --foreground -k 3 300 all_reduce_perf -b 8 -e 2G -f 2 -g 8
          '\'' &
          ;;
          esac
          }
          main 360 </dev/null
          '
          sleep 360
      resources:
        limits:
          nvidia.com/gpu: 8
      securityContext:
        # No RDMA resource was named, and without one nothing less can open the devices.
        privileged: true
        # RDMA pins memory. This lifts the limit for root; other users need it raised in the
        # runtime.
        capabilities:
          add: [IPC_LOCK]
      volumeMounts:
        - name: shm
          mountPath: /dev/shm
        - name: rdma
          mountPath: /dev/infiniband
  volumes:
    # The default of 64 MiB is too small for NCCL.
    - name: shm
      emptyDir:
        medium: Memory
    - name: rdma
      hostPath:
        path: /dev/infiniband
---
apiVersion: v1
kind: Pod
metadata:
  name: weft-node-8c81feac-n1
  labels:
    app.kubernetes.io/name: weft-node-8c81feac
spec:
  restartPolicy: Never
  hostname: n1
  subdomain: weft-node-8c81feac
  terminationGracePeriodSeconds: 1
  activeDeadlineSeconds: 1260
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                  - oci-02
  containers:
    - name: main
      image: "i:1"
      env:
        - name: WEFT_NODE
          value: "oci-02"
        - name: WEFT_SERVICE
          value: "weft-node-8c81feac"
      command: [bash, -c]
      args:
        - |
          for peer in n0 n1; do
              until getent hosts "$peer.$WEFT_SERVICE" >/dev/null; do sleep 2; done
          done
          bash -c '#!/bin/sh
          # What `weft verify` runs on a node. Weft appends the tests of one round, and a call of `main`.
          # Each line of output names its node and its test, so that many can share a stream.
          # Nothing is written to the node, and however the script ends, all that it started is ended too.

          patience=60
          settings='\'''\'' # the plan'\''s, as shell code
          patience=20 # seconds for which clients wait for their servers to start

          say() { printf '\''\n@v %s - %s\n'\'' "$WEFT_NODE" "$*"; }

          # check KEY COMMAND...: labels its output, and adds its status.
          check() {
              key=$1
              shift
              {
                  "$@" 2>&1
                  printf '\''\n@status %s\n'\'' $?
              } | {
                  trap '\'''\'' TERM # it ends when the command does, and first prints what it holds
                  exec awk -v lead="@v $WEFT_NODE $key " '\''NF { print lead substr($0, 1, 900); fflush() }'\''
              }
          }

          # limited SECONDS COMMAND...: for a command that starts no others. It stays in our process group.
          limited() { timeout ${gnu_timeout:+--foreground} -k 3 "$@"; }

          # GNU'\''s timeout makes a process group. This stays in it, to end it with us, and to end what outlives the command.
          # shellcheck disable=SC2016
          tether='\''(trap "" TERM
          while kill -0 $PPID; do kill -0 "$WEFT_SCRIPT" || kill $PPID; sleep 1; done
          kill -s KILL 0) >/dev/null 2>&1 &
          '\''

          # settled SECONDS COMMAND...: under a time limit, with the plan'\''s settings.
          settled() {
              seconds=$1
              shift
              timeout -k 3 "$seconds" "$shell" -c "${gnu_timeout:+$tether}$settings"'\''
          exec "$@"'\'' weft "$@"
          }

          # near DEVICE SECONDS COMMAND...: the same, on the CPUs beside an RDMA device if that can be had.
          near() {
              cpus=$(cat "/sys/class/infiniband/$1/device/local_cpulist" 2>/dev/null)
              seconds=$2
              shift 2
              if [ -n "$cpus" ] && taskset -c "$cpus" true 2>/dev/null; then set -- taskset -c "$cpus" "$@"; fi
              settled "$seconds" "$@"
          }

          # client COMMAND...: tries again while its server is not listening yet.
          client() {
              while :; do
                  said=$("$@" 2>&1)
                  status=$?
                  case $said in *"Couldn'\''t connect to"* | *"client failed. connect() failed"*) ;; *) break ;; esac
                  if [ "$(date +%s)" -gt $((began + patience)) ]; then break; fi
                  sleep 1
              done
              printf '\''%s\n'\'' "$said"
              return "$status"
          }

          # reach ADDRESS
          reach() { limited 15 ping -q -c 1 -w 4 "$1"; }

          # carry INTERFACE FROM TO [MTU]: prints the largest of some usual packet sizes that passes unfragmented.
          carry() {
              interface=$1 from=$2 to=$3 full=${4:-128} headers=28
              case $to in *:*) headers=48 ;; esac
              packet "$full" 4 && return
              packet 128 3 || return
              for size in 8192 4200 4096 2044 1500 1280; do
                  if [ $size -lt "$full" ] && packet $size 1; then return; fi
              done
          }

          packet() {
              limited 15 ping -n -q -c 1 -i 0.3 -w "$2" -M '\''do'\'' -I "$interface" -I "$from" -s $(($1 - headers)) "$to" &&
                  echo "@passes $1"
          }

          # A write fails once Weft has gone or hung up. The count serves when even that cannot be told.
          guard() {
              trap '\'''\'' PIPE
              trap '\''left=0'\'' TERM HUP
              left=$1
              while [ "$left" -gt 0 ] && echo; do
                  left=$((left - 1))
                  sleep 1
              done
              trap '\'''\'' TERM
              kill -s TERM 0
              sleep 4
              kill -s KILL 0
          }

          # main SECONDS
          main() {
              export WEFT_NODE="${WEFT_NODE:-${SLURMD_NODENAME-}}" WEFT_SCRIPT=$$$ LC_ALL=C PATH="$PATH:/usr/sbin:/usr/bin:/sbin:/bin"
              for tool in timeout awk; do
                  if ! command -v $tool >/dev/null; then say "lacks $tool" && return; fi
              done
              shell=$(command -v bash || echo sh)
              gnu_timeout=$(timeout --foreground 5 echo yes 2>/dev/null)
              began=$(date +%s)
              say begin
              guard "$1" 2>/dev/null &
              guard=$!
              (
                  tests
                  wait
              )
              kill -s KILL $guard
              say end
              trap '\'''\'' TERM
              kill -s TERM 0
          }

          patience=60
          settings='\''unset NCCL_IB_GID_INDEX
          export NCCL_SOCKET_IFNAME=eth0
          export NCCL_IB_HCA='\''\'\'''\''=mlx5_0,mlx5_1,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7,mlx5_8,mlx5_9,mlx5_10,mlx5_12,mlx5_13,mlx5_14,mlx5_15,mlx5_16,mlx5_17'\''\'\'''\''
          export NCCL_NET=IB
          export UCX_TLS=tcp
          export UCX_NET_DEVICES=eth0
          export NCCL_IB_ADDR_FAMILY=AF_INET
          export NCCL_IB_TC=41
          export NCCL_IB_SL=0
          export NCCL_IB_TIMEOUT=22
          export NCCL_IB_SPLIT_DATA_ON_QPS=0
          export NCCL_CUMEM_ENABLE=0
          export NCCL_IGNORE_CPU_AFFINITY=1
          export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          '\''
          tests() {
          case $WEFT_NODE in
          '\''oci-01'\'')
          check 0 settled 330 bash -c '\''export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH
          unset NCCL_DEBUG_FILE
          exec timeout --foreground -k 3 300 all_reduce_perf -b 8 -e 2G -f 2 -g 8
          '\'' &
          ;;
          '\''oci-02'\'')
          check 1 settled 330 bash -c '\''export PATH="$PATH":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build
          ulimit -l unlimited 2>/dev/null || ulimit -S -l "$(ulimit -H -l)" 2>/dev/null
          export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH
          unset NCCL_DEBUG_FILE
          exec timeout --foreground -k 3 300 all_reduce_perf -b 8 -e 2G -f 2 -g 8
          '\'' &
          ;;
          esac
          }
          main 360 </dev/null
          '
          sleep 360
      resources:
        limits:
          nvidia.com/gpu: 8
      securityContext:
        # No RDMA resource was named, and without one nothing less can open the devices.
        privileged: true
        # RDMA pins memory. This lifts the limit for root; other users need it raised in the
        # runtime.
        capabilities:
          add: [IPC_LOCK]
      volumeMounts:
        - name: shm
          mountPath: /dev/shm
        - name: rdma
          mountPath: /dev/infiniband
  volumes:
    # The default of 64 MiB is too small for NCCL.
    - name: shm
      emptyDir:
        medium: Memory
    - name: rdma
      hostPath:
        path: /dev/infiniband
