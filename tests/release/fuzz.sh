#!/usr/bin/env bash
# Fuzzes each hand-written parser under the address and undefined-behaviour sanitizers.
# Usage: tests/release/fuzz.sh [TARGET...]; WEFT_FUZZ_SECONDS is the time for each (default 30).
set -euo pipefail
weft=${WEFT_BIN:-build/bin}/weft
out=build/fuzz
units=(base model catalog jobfile snapshot probe import logs fabric)
targets=("$@")
[ $# -gt 0 ] || targets=(shell env nccl-conf ucx-conf dockerfile kubernetes compose fixes paste scan lldp cabling-plan
    probe log results snapshot hosts text)

# Only the folders that hold parsers, each as one file. The linker drops what they never call.
build() {
    local unit
    mkdir -p "$out"
    for unit in "${units[@]}"; do
        printf '#include "%s"\n' core/"$unit"/*.cpp >"$out/$unit.new"
        if cmp -s "$out/$unit.new" "$out/$unit.cpp"; then rm "$out/$unit.new"; else mv "$out/$unit.new" "$out/$unit.cpp"; fi
    done
    cmake -DROOT="$PWD" -DOUTPUT="$out/embedded.cpp" -DFILES="$(find resources -type f | LC_ALL=C sort | paste -sd';')" \
        -P cmake/Embed.cmake
    {
        echo "flags = -std=c++20 -O0 -gline-tables-only -ffunction-sections -D_GLIBCXX_ASSERTIONS -I. -Icore -I/usr/include/utf8cpp" \
            "-fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all -Wno-deprecated-declarations -DWEFT_VERSION='\"fuzz\"'"
        cat <<'NINJA'
builddir = build/fuzz
rule compile
  command = clang++-19 $flags -MD -MF $out.d -c $in -o $out
  depfile = $out.d
rule link
  command = clang++-19 $flags $in -Wl,--gc-sections -o $out -lfmt -lyaml-cpp -lsimdjson -lpugixml -lre2 -lz -lcrypto
build $builddir/collect.o: compile core/collect/Import.cpp
build $builddir/targets.o: compile tests/fuzz/Targets.cpp
NINJA
        for unit in "${units[@]}" embedded; do echo "build $out/$unit.o: compile $out/$unit.cpp"; done
        echo "build $out/fuzz: link" "$(printf "$out/%s.o " "${units[@]}" embedded collect targets)"
    } >"$out/build.ninja"
    nice ninja -k 0 -f "$out/build.ninja" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-2}"
}

exports() {
    local target
    for target in "$@"; do
        "$weft" export "$target" --cluster demo:roce --image example/trainer:1 -o "$seeds/$target" >/dev/null 2>"$out/export.log"
    done
}

# Copies the files that match, when the folder `shared` is beside the checkout.
samples() {
    local file
    for file in "$@"; do
        if [ -f "$file" ]; then cp "$file" "$seeds/$(cksum <"$file" | cut -d' ' -f1)"; fi
    done
}

seed() {
    case $1 in
    shell) exports slurm docker env && samples tests/data/cases/*/job.s* ;;
    env) printf 'NCCL_A="a b" # c\nB=%s\n' "\${NCCL_A:-1}" >"$seeds/env" ;;
    nccl-conf) exports nccl-conf ;;
    ucx-conf) printf '; a\n[Fast]\nCPU vendor=A*\nCPU model : Milan\nProduct name=x\nUCX_TLS=rc ; b\n  ud\n' >"$seeds/conf" ;;
    dockerfile) printf 'ARG A=1\nFROM a AS b\nARG A\nENV B=%s \\\n C="d"\nFROM b\nCMD ["sh", "-c", "x"]\n' "\$A" >"$seeds/image" ;;
    kubernetes) exports pod mpijob pytorchjob jobset trainjob && samples tests/data/cases/*/job.yaml ../shared/faults/serving/*/*.yaml ;;
    compose) samples tests/fuzz/seeds/compose.yaml ;;
    fixes) exports env && samples tests/data/cases/*/job.* ;;
    paste) samples tests/import/every-tool.txt tests/data/cases/*/node-*1.txt ../shared/public/*/*.{txt,xml} ;;
    scan) samples tests/fuzz/seeds/scan-*.txt ;;
    lldp) samples tests/fuzz/seeds/lldp-*.txt ;;
    cabling-plan)
        printf 'Source,Source Port,Destination,Destination Port\ngpu01,mlx5_0,leaf-1-0,1\n"leaf-1-0",33.0,spine-1,2\n' >"$seeds/commas"
        printf 'Hall 1\r\nHost;Interface;Note;Switch;Port\r\ngpu02;mlx5_3;"a ""b""";leaf-1-0;2\r\n' >"$seeds/semicolons"
        ;;
    probe) "$weft" probe --print-script | sh >"$seeds/local" && samples tests/probe/*/*.txt ;;
    log) samples tests/data/cases/*/nccl.log tests/data/oracle/logs/*.log ;;
    results)
        samples ../shared/public/nccl-tests/* tests/data/cases/ok-*/nccl.log
        echo '{"version":1,"start_time":"","args":["a"],"env":["NCCL_NET=IB"],"config":{"devices":[{"rank":0}]},
            "results":[{"size":8,"in_place":{"bus_bw":1}}]}' >"$seeds/report"
        ;;
    snapshot)
        for node in tests/data/oracle/nodes/*.json; do
            [ ! -f "$node" ] || printf '{"format":"weft-snapshot","version":1,"nodes":[%s]}' "$(cat "$node")" >"$seeds/${node##*/}"
        done
        echo '{"format":"weft-snapshot","version":1,"nodes":[{"name":"a"}]}' >"$seeds/least"
        ;;
    hosts) echo 'gpu[01-03,07],r[1-2]n[8-10].lab login' >"$seeds/hosts" ;;
    text) printf '::ffff:10.0.0.1' >"$seeds/address" && printf 'v2.21.5-1' >"$seeds/version" ;;
    esac
}

build
for target in "${targets[@]}"; do
    seeds=$out/corpus/$target
    mkdir -p "$seeds"
    seed "$target"
    if ! WEFT_FUZZ_TARGET=$target nice "$out/fuzz" "$seeds" -dict=tests/fuzz/words.dict -max_len=8192 -timeout=60 \
        -rss_limit_mb=4096 -max_total_time="${WEFT_FUZZ_SECONDS:-30}" -artifact_prefix="$out/$target-" 2>"$out/$target.log"; then
        tail -n 60 "$out/$target.log"
        exit 1
    fi
    echo "$target: $(tail -n 1 "$out/$target.log")"
done
