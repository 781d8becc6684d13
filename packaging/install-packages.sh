# shellcheck shell=bash
# Sourced from the checkout's root. Installs the groups of debian-packages.txt without enabling or starting any service.

missing_packages() {
    local group package
    for group in "$@"; do
        sed -n "s/^$group //p" packaging/debian-packages.txt | tr ' ' '\n'
    done | sort -u | while read -r package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || echo "$package"
    done
}

# Debian's packages enable and start their daemons through these helpers. For the length of one
# install, a folder of helpers that do nothing stands in front of them on dpkg's PATH.
apt_without_services() {
    local idle helper status=0
    mkdir -p build
    idle=$(mktemp -d "$PWD/build/helpers.XXXXXX") # /tmp may be mounted noexec
    for helper in deb-systemd-helper deb-systemd-invoke invoke-rc.d update-rc.d; do
        printf '#!/bin/sh\nexit 0\n' >"$idle/$helper"
        chmod 755 "$idle/$helper"
    done
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get -q -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o "DPkg::Path=$idle:/usr/sbin:/usr/bin:/sbin:/bin" install "$@" || status=$?
    rm -r "$idle"
    return "$status"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: no apt here; going on with what is installed (see packaging/debian-packages.txt)" >&2
        return
    fi
    local missing
    mapfile -t missing < <(missing_packages "$@")
    [ "${#missing[@]}" -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "dev: there is no sudo; ask an administrator for: apt-get install ${missing[*]}" >&2
        return 1
    fi
    echo "dev: installing ${missing[*]}" >&2
    as_root apt-get -q update >&2
    apt_without_services "${missing[@]}" >&2
}
