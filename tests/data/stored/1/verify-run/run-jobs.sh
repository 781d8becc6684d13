#!/bin/sh
# Runs the test jobs that Weft wrote into jobs/, one after another, and saves each one's log beside it.
# A job is deleted when it ends, when its time is up, and on Ctrl-C. Arguments go to kubectl, as in --context=NAME.
# Afterwards, `weft verify --read` on this folder judges the logs.
set -u
cd "$(dirname "$0")/jobs" || exit 2
options=$*
namespace=
running=

kube() {
    # shellcheck disable=SC2086 # split on purpose
    kubectl $options ${namespace:+"--namespace=$namespace"} "$@"
}

clean() {
    if [ -n "$running" ]; then kube delete --ignore-not-found --cascade=background -f "$running.yaml" >/dev/null; fi
    running=
}
trap clean EXIT
trap 'exit 130' INT TERM HUP

# Pods stay until they are deleted, so it is their logs that tell when they have ended.
pods_ended() {
    kube logs --selector="app.kubernetes.io/name=$1" --tail=-1 --ignore-errors >"$1.part" 2>&1
    [ "$(grep -c -E '^@v [^ ]+ - (end|lacks)' "$1.part")" -ge "$2" ]
}

launcher_ended() {
    state=$(kube get mpijob "$1" --output='jsonpath={.status.conditions[?(@.status=="True")].type}')
    kube logs --selector="training.kubeflow.org/job-name=$1,training.kubeflow.org/job-role=launcher" --tail=-1 \
        >"$1.part" 2>&1
    case $state in *Succeeded* | *Failed*) ;; *) false ;; esac
}

# run JOB SECONDS pods COUNT, or run JOB SECONDS launcher
run() {
    if [ -e "$1.out" ]; then return; fi
    echo "Running $1"
    running=$1
    kube create -f "$1.yaml" >/dev/null || exit 1
    end=$(($(date +%s) + $2))
    until "$3_ended" "$1" "${4-}" || [ "$(date +%s)" -ge $end ]; do sleep 3; done
    mv "$1.part" "$1.out"
    clean
}

namespace=''
run weft-node-8c81feac 1260 pods 2
