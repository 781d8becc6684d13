#include "export/GidLookup.h"

#include "fabric/RailAddresses.h"

#include <fmt/format.h>

namespace weft {
namespace {

// The arms of a `case` on a GID, which go on to the next unless it is of the fabric.
Lines fabricGidArms(Addressing addressing, const GidWish& wish) {
    if (addressing != Addressing::Routable)
        return {addressing == Addressing::SelfAssigned ? "0000:*:ffff:a9fe:*) ;;" : "fe80:*) ;;", "*) continue ;;"};
    const std::string wanted = wish.range ? rangePattern(*wish.range) : wish.v4 ? "0000:*:ffff:*" : "[23]* | f[cd]*";
    return {"fe80:* | 0000:*:ffff:a9fe:*) continue ;; # link-local", wanted + ") ;;", "*) continue ;;"};
}

} // namespace

std::string rangePattern(const Prefix& range) {
    const auto bits = static_cast<std::size_t>(range.length) + (range.address.isV4() ? 96 : 0);
    const std::string text = range.network().address.gidText();
    const std::size_t whole = bits / 4 + bits / 16; // digits, and the colons among them
    if (bits % 4 == 0)
        return text.substr(0, whole) + "*";
    constexpr std::string_view digits = "0123456789abcdef";
    return fmt::format("{}[{}]*", text.substr(0, whole), digits.substr(digits.find(text[whole]), 16U >> (bits % 4)));
}

Lines ownGidCode(const ResolvedPlan& resolved, const GidWish& wish) {
    const Addressing addressing = parseEnum<Addressing>(resolved.answer("addresses")).value_or(Addressing::Routable);
    Lines code;
    code.addCode(R"sh(
        common=''
        for rail in $rails; do
            port=/sys/class/infiniband/${rail%%:*}/ports/${rail##*:}
            [ -d "$port" ] || stop "rail ${rail%%:*} is missing"
            own='')sh");
    code.add(fmt::format(R"(    for index in $(cd "$port/gid_attrs/types" && grep -ls v{} -- * | sort -n); do)",
                         wish.version));
    code.add(Lines()
                 .addCode(R"sh(
            # The host's entries may be listed too, and one of them on an eth0 of its own.
            netdev=$(cat "$port/gid_attrs/ndevs/$index")
            if [ "${netdev:-eth0}" = eth0 ] || [ ! -e "/sys/class/net/$netdev" ]; then continue; fi
            case $(cat "$port/gids/$index") in)sh")
                 .add(fabricGidArms(addressing, wish), 4)
                 .add("esac")
                 .add(R"(if [ -z "$common" ] || [[ "$common " == *" $index "* ]]; then own+=" $index"; fi)"),
             8);
    code.add("    done");
    code.add(R"(    [ -n "$own" ] ||)");
    code.add(
        R"(        stop "rail ${rail%%:*} has no GID of the Pod's${common:+ at index$common, as the others have}")");
    return code.add("    common=$own").addCode(R"sh(
        done
        read -r index _ <<<"$common"
        echo "$index")sh");
}

} // namespace weft
