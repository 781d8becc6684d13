#!/bin/sh
# Runs the test jobs that Weft wrote into jobs/, one after another, and saves each one's log beside it.
# A job is deleted when it ends, when its time is up, and on Ctrl-C. Arguments go to kubectl, as in --context=NAME.
# Of a job that did not start, NAME.why has what Kubernetes said, and the next run tries it again.
# Afterwards, `weft verify --read` on this folder judges the logs.
set -u
cd "$(dirname "$0")/jobs" || exit 2
options=$*
namespace=
running=
follower=
unstarted=0

kube() {
    # shellcheck disable=SC2086 # split on purpose
    kubectl $options ${namespace:+"--namespace=$namespace"} "$@"
}

clean() {
    if [ -n "$follower" ]; then kill "$follower" 2>/dev/null; fi
    follower=
    if [ -n "$running" ]; then kube delete --ignore-not-found --cascade=background -f "$running.yaml" >/dev/null; fi
    running=
}
trap clean EXIT
trap 'exit 130' INT TERM HUP

# Pods stay until they are deleted, so it is their logs that tell when they have ended.
pods_ended() {
    kube logs --selector="$selector" --tail=-1 --ignore-errors >"$1.new" 2>/dev/null
    keep_longer "$1.new" "$1.part"
    [ "$(grep -c -E '^@v [^ ]+ - (end|lacks)' "$1.part")" -ge "$2" ]
}

# Only the newest 10 MiB of a log are served, so the launcher's is also followed from its start.
launcher_ended() {
    state=$(kube get mpijob "$1" --output='jsonpath={.status.conditions[?(@.status=="True")].type}')
    launcher=$selector,training.kubeflow.org/job-role=launcher
    kube logs --selector="$launcher" --tail=-1 >"$1.new" 2>/dev/null
    if [ -s "$1.new" ] && [ -z "$follower" ]; then
        # shellcheck disable=SC2086 # not through kube, so that $! is kubectl itself
        kubectl $options ${namespace:+"--namespace=$namespace"} logs --selector="$launcher" --tail=-1 --follow \
            >"$1.followed" 2>/dev/null &
        follower=$!
    fi
    keep_longer "$1.new" "$1.part"
    case $state in *Succeeded* | *Failed*) ;; *) false ;; esac
}

# keep_longer NEW KEPT: a log goes with its Pod, and a request for it can fail.
keep_longer() {
    if [ -e "$1" ] && [ "$(wc -c <"$1")" -ge "$(wc -c <"$2")" ]; then mv "$1" "$2"; else rm -f "$1"; fi
}

# Shows what the Pods wait for when that changes. True when waiting will not help.
is_stuck() {
    now=$(kube get pods --selector="$selector" --output='jsonpath={range .items[*]}{.status.phase}
{.status.containerStatuses[*].state.waiting.reason} {.status.conditions[?(@.type=="PodScheduled")].message}
{end}' | sed 's/^ *//; s/ *$//; /^$/d' | sort -u | paste -s -d ' ' -)
    if [ "$now" != "$shown" ]; then echo "  $now"; fi
    shown=$now
    echo "$now" | grep -Eq 'ImagePullBackOff|InvalidImageName|ErrImageNeverPull|CreateContainer(Config)?Error'
}

# run JOB SECONDS pods COUNT, or run JOB SECONDS launcher
run() {
    if [ -e "$1.out" ]; then return $unstarted; fi
    echo "Running $1"
    running=$1 shown='' selector=app.kubernetes.io/name=$1
    if [ "$3" = launcher ]; then selector=training.kubeflow.org/job-name=$1; fi
    kube create -f "$1.yaml" >/dev/null || exit 1
    : >"$1.part"
    end=$(($(date +%s) + $2))
    until "$3_ended" "$1" "${4-}" || is_stuck || [ "$(date +%s)" -ge $end ]; do sleep 3; done
    if [ -n "$follower" ]; then sleep 2 && keep_longer "$1.followed" "$1.part"; fi
    if [ -s "$1.part" ]; then
        mv "$1.part" "$1.out" && rm -f "$1.why"
    else
        rm "$1.part"
        kube describe pods --selector="$selector" >"$1.why" 2>&1
        if [ "$3" = launcher ]; then kube describe mpijob "$1" >>"$1.why" 2>&1; fi
        echo "$1 did not start; see jobs/$1.why" >&2
        unstarted=1
    fi
    clean
    return $unstarted
}
