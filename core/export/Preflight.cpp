#include "export/Preflight.h"

#include "base/Shell.h"
#include "base/Words.h"
#include "catalog/Releases.h"
#include "export/GidLookup.h"
#include "export/Script.h"
#include "predict/nccl/Requirements.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::string_view preflightVariables =
    "node rails rail device number port verbs index gid gids names cached "
    "folders folder files file plugin api oldest release locked pin taken withheld";

constexpr std::string_view stopInJob = R"(stop() { echo "weft preflight: $node: $*" >&2; exit 1; })";

// On the nodes that the plan does not name.
Requirements requirementsOf(const ResolvedPlan& resolved) {
    Job job{.settings = settingsOf(resolved.instructions), .nccl = resolved.nccl};
    // A release that has no such variable still needs an entry of the rails' family.
    if (resolved.looksUpGid && !resolved.instruction("NCCL_IB_ADDR_FAMILY"))
        job.settings.push_back({.name = "NCCL_IB_ADDR_FAMILY", .value = resolved.answer("address-family")});
    const Node anyNode;
    View view = resolve(job, anyNode);
    view.isRccl = resolved.isRccl;
    return requirementsOf(view);
}

class NodeChecks {
public:
    NodeChecks(const ResolvedPlan& resolved, std::string_view nodeName, bool isHealthcheck, bool inKubernetes)
        : m_resolved(resolved), m_needs(requirementsOf(resolved)), m_nodeName(nodeName), m_isHealthcheck(isHealthcheck),
          m_inKubernetes(inKubernetes), m_rails(isHealthcheck ? resolved.health : resolved.ports),
          m_hasVerbs(resolved.fabric != FabricKind::Slingshot && resolved.fabric != FabricKind::Tcp) {}

    Lines code() && {
        if (!m_rails.back().value.empty() || m_hasVerbs)
            checkRails();
        checkPlugin();
        checkScripts();
        checkMemlock();
        m_code.add(fmt::format(R"(echo "{}$node: ok, {}")",
                               m_isHealthcheck ? "" : "weft preflight: ", join(m_findings, ", ")));
        Lines whole{fmt::format("node={}", m_nodeName)};
        if (hasText(m_code.text(), "stop "))
            whole.add(m_isHealthcheck ? R"(stop() { echo "$node: $*"; exit 1; })" : std::string(stopInJob));
        return whole.add(m_code);
    }

    Lines lookUpCode() && {
        nameRails();
        return Lines{fmt::format("node={}", m_nodeName), std::string(stopInJob)}.add(m_code).add(
            ownGidCode(m_resolved, m_needs.wish));
    }

private:
    void nameRails() {
        if (knowsRails())
            listRails();
        else
            findRails();
    }

    void checkRails() {
        const bool isRoce = m_resolved.fabric == FabricKind::Roce;
        nameRails();
        if (isRoce && isGidPinned())
            m_code.add(pinCode());
        m_code.add(fmt::format("names=''{}{}", isRoce ? " gids=''" : "", devicesAsked() > 0 ? " withheld=''" : ""));
        m_code.add("for rail in $rails; do");
        m_code.add(m_hasVerbs ? portCode() : interfaceCode(), 4).add(R"(    names+=" $device")").add("done");
        if (devicesAsked() > 0)
            m_code.comment("The Pod sees all of the node's devices, and has the files of those that it asked for.")
                .add(fmt::format(R"sh([ -z "$withheld" ] || [ "$(wc -w <<<"$names")" -ge {} ] ||)sh", devicesAsked()))
                .add(R"(    stop "rail $withheld has no usable device file")");
        m_findings.emplace_back(m_resolved.fabric == FabricKind::Tcp ? "interface$names" : "rails$names");
        m_findings.emplace_back(isRoce ? "GID$gids" : "no GID needed");
    }

    // Of a device plugin that counts them; otherwise 0. One unit of a shared resource brings all of its devices.
    std::int64_t devicesAsked() const {
        const std::int64_t each = m_resolved.number("rdma-count");
        const bool isCounted = m_inKubernetes && m_hasVerbs && m_resolved.attachment != Attachment::Sriov &&
                               (each > 1 || m_resolved.fabric == FabricKind::Efa);
        return isCounted ? each * std::ssize(m_resolved.words("rdma-resource")) : 0;
    }

    // Whether the snapshot shows which ports the job takes. A list of names does not say how many ports each has.
    bool knowsRails() const { return !m_hasVerbs || (!m_rails.back().value.empty() && !m_resolved.included.empty()); }

    void listRails() {
        if (m_isHealthcheck)
            m_code.comment(m_hasVerbs ? "Each is DEVICE:PORT:GBPS:MTU, with 0 for what was not seen."
                                      : "Each is INTERFACE:GBPS:MTU, with 0 for what was not seen.");
        m_code.add(launch::byNode(
            m_rails, m_nodeName, [](const std::string& list) { return "rails='" + replaceAll(list, ",", " ") + "'"; }));
    }

    // Without a list, the rails are what NCCL would take.
    void findRails() {
        const Instruction* hcas = m_resolved.instruction("NCCL_IB_HCA");
        const NameList& list = m_needs.ports;
        const bool namesRails = list.exact && !list.excludes && m_resolved.attachment != Attachment::Sriov;
        Names patterns;
        Names named;
        for (const NameList::Entry& entry : list.entries) {
            const std::string number = entry.port == NameList::anyPort ? "" : std::to_string(entry.port);
            patterns.push_back(
                fmt::format("{}{}:{}", shellWord(entry.name), list.exact ? "" : "*", number.empty() ? "*" : number));
            if (namesRails && isPlainName(entry.name))
                named.push_back(entry.name + ":" + number);
        }
        if (patterns.empty() && list.excludes)
            patterns.emplace_back("*");
        const bool isSriov = m_resolved.attachment == Attachment::Sriov;
        m_code.add(m_resolved.fabric <= FabricKind::Roce ? "rails='' taken=0" : "rails=''").addCode(R"sh(
            for port in $(printf '%s\n' /sys/class/infiniband/*/ports/* | sort -V); do
                device=${port%/ports/*} && device=${device##*/}
                [ -d "$port" ] || continue
                grep -qsFx "$device" /sys/class/infiniband_verbs/*/ibdev || continue # NCCL does not list it)sh");
        if (m_resolved.fabric <= FabricKind::Roce)
            m_code.add(R"(    grep -Eqs 'InfiniBand|Ethernet' "$port/link_layer" || continue)");
        if (!patterns.empty())
            m_code.add(fmt::format(fmt::runtime(list.excludes
                                                    ? "    case $device:${{port##*/}} in {}) continue ;; esac"
                                                    : "    case $device:${{port##*/}} in {}) ;; *) continue ;; esac"),
                                   join(patterns, " | ")));
        // A vendor's prefix names only rails, so one that is down is a fault. Otherwise it may be a spare port.
        if (isSriov)
            m_code.add(openingCode("continue"), 4);
        if (!isSriov && (!hcas || hcas->isUsersChoice || namesRails))
            m_code.add(R"(    grep -qs ACTIVE "$port/state" || continue)");
        else
            m_code.add(R"(    [ ! -d "${port%/*}/3" ] || grep -qs ACTIVE "$port/state" || continue # between planes)");
        m_code.add(fmt::format(R"(    rails+=" $device:${{port##*/}}{}")", m_isHealthcheck ? ":0:0" : ""));
        // A plugin of libfabric has no such limit.
        if (m_resolved.fabric <= FabricKind::Roce)
            m_code.add(fmt::format(R"(    [ $((++taken)) -lt {} ] || break # NCCL takes no more)",
                                   mostPorts(m_resolved.nccl)));
        m_code.add("done");
        if (!named.empty()) {
            m_code.comment("NCCL would go on without a device that is named, and is missing or down.");
            named.front().insert(0, "for rail in ");
            named.back() += "; do";
            m_code.command(named)
                .add(fmt::format(R"(    [[ $rails == *" $rail"* ]] || rails+=" ${{rail/%:/:1}}{}")",
                                 m_isHealthcheck ? ":0:0" : ""))
                .add("done");
        }
        m_code.add(R"([ -n "$rails" ] || stop "no RDMA device for the job is there and active")");
    }

    static Lines openingCode(std::string_view otherwise) {
        return {R"(verbs=$(grep -lsFx "$device" /sys/class/infiniband_verbs/*/ibdev | cut -d/ -f5))",
                fmt::format(R"([ -w "/dev/infiniband/${{verbs:-none}}" ] || {})", otherwise)};
    }

    // Then a device's name alone does not say which rail is meant.
    bool hasLaterPorts() const {
        const auto isLater = [](std::string_view rail) { return !rail.empty() && !rail.ends_with(":1"); };
        return std::ranges::any_of(
            m_resolved.ports, [&](const Branch& one) { return std::ranges::any_of(split(one.value, ','), isLater); });
    }

    Lines portCode() const {
        Lines code{fmt::format(R"(IFS=: read -r device number{} <<<"$rail")", !m_isHealthcheck ? ""
                                                                              : m_resolved.fabric == FabricKind::Roce
                                                                                  ? " rate mtu"
                                                                                  : " rate _")};
        code.addCode(R"sh(
            port=/sys/class/infiniband/$device/ports/$number
            [ -d "$port" ] || stop "rail $device is missing")sh");
        code.add(openingCode(devicesAsked() > 0 ? "{ withheld=$device && continue; }"
                                                : R"(stop "rail $device has no usable device file")"));
        if (!knowsRails() || hasLaterPorts())
            code.add(R"([ ! -d "${port%/*}/2" ] || device+=:$number)");
        code.add(R"(grep -qs ACTIVE "$port/state" || stop "rail $device is down")");
        if (m_isHealthcheck)
            code.addCode(R"sh(
                now=$(cat "$port/rate") && now=${now%%[ .]*}
                [ "${now:-0}" -ge "$rate" ] || stop "rail $device runs at a rate of $now Gb/s, not $rate")sh");
        if (m_resolved.fabric == FabricKind::Roce)
            code.add(gidCode());
        return code;
    }

    // The arms of a `case` on a GID, which take the routable one that NCCL would. `wish` is null for a given index.
    Lines routableGidArms(const GidWish* wish) const {
        constexpr std::string_view ipv4 = "0000:*:ffff:*";
        constexpr std::string_view ipv6 = "[23]* | f[cd]*";
        const auto take = [](std::string_view pattern) { return fmt::format("{}) gid=$index && break ;;", pattern); };
        if (!wish || !wish->v4 || wish->range)
            return {"fe80:* | 0000:*:ffff:a9fe:*) ;; # link-local", take(!wish ? fmt::format("{} | {}", ipv4, ipv6)
                                                                         : wish->range ? rangePattern(*wish->range)
                                                                                       : std::string(ipv6))};
        // What the plan leaves open, the image or the node's own files may set.
        const bool hasFamily = m_resolved.instruction("NCCL_IB_ADDR_FAMILY") != nullptr;
        const Lines steered{
            fmt::format(R"([ -n "${{NCCL_IB_ADDR_RANGE:-}}{}" ] ||)", hasFamily ? "" : "${NCCL_IB_ADDR_FAMILY:-}"),
            fmt::format("    grep -Eqs '^NCCL_IB_(GID_INDEX|ADDR_RANGE{})=' /etc/[nr]ccl.conf ~/.[nr]ccl.conf ||",
                        hasFamily ? "" : "|ADDR_FAMILY")};
        Lines arms{"fe80:*) ;; # link-local",
                   "0000:*:ffff:a9fe:*) # link-local too, but NCCL takes it unless it is steered"};
        arms.add(steered, 4)
            .add(
                R"(        stop "rail $device has no routable RoCE v2 GID ahead of the link-local one at index $index" ;;)")
            .add(take(ipv4));
        if (!hasFamily)
            arms.add(fmt::format("{}) # NCCL passes over IPv6 unless it is steered", ipv6))
                .add(steered, 4)
                .add("        continue")
                .add("    gid=$index && break ;;");
        return arms;
    }

    bool isGidPinned() const {
        const Instruction* index = m_resolved.instruction("NCCL_IB_GID_INDEX");
        return !m_needs.gid || m_resolved.looksUpGid || (index && !index->isUniform());
    }

    // printf reads a number with strtol, as NCCL does.
    Lines pinCode() const {
        Lines code;
        code.comment("As NCCL reads it: 3.0 and 0x3 are 3.")
            .add(R"(pin=${NCCL_IB_GID_INDEX:+$(printf %d "$NCCL_IB_GID_INDEX" 2>/dev/null || :)})");
        return m_resolved.nccl.has(picksGidItself) ? code.add("[[ $pin != -* ]] || pin=''") : code;
    }

    Lines gidCode() const {
        const bool isPinned = isGidPinned();
        Lines code{"gid=''"};
        if (m_needs.readsFirstGid && !m_resolved.looksUpGid)
            code.add(
                R"(grep -qs . "$port/gid_attrs/types/0" || stop "rail $device has no GID 0, on which this NCCL fails")");
        if (isPinned)
            code.add(fmt::format("for index in ${{pin:-{}}}; do",
                                 m_resolved.nccl.has(picksGidItself) ? "$(seq 0 255)" : "0"))
                .add(R"(    grep -qs v2 "$port/gid_attrs/types/$index" || continue)");
        else
            code.add(fmt::format(R"(for index in $(cd "$port/gid_attrs/types" && grep -ls v{} -- * | sort -n); do)",
                                 m_needs.gid->version));
        // A Pod's table may list the host's entries too.
        if (m_resolved.attachment != Attachment::Host)
            code.add(R"sh(    [ -e "/sys/class/net/$(cat "$port/gid_attrs/ndevs/$index")" ] || continue)sh");
        const Addressing addressing =
            parseEnum<Addressing>(m_resolved.answer("addresses")).value_or(Addressing::Routable);
        const bool isRoutable = addressing == Addressing::Routable;
        const Lines arms =
            isRoutable ? routableGidArms(isPinned ? nullptr : &*m_needs.gid)
                       : Lines{fmt::format("{}) gid=$index && break ;;",
                                           addressing == Addressing::SelfAssigned ? "0000:*:ffff:a9fe:*" : "fe80:*")};
        code.add(R"(    case $(cat "$port/gids/$index") in)").add(arms, 8).add("    esac").add("done");
        code.add(fmt::format(R"([ -n "$gid" ] || stop "rail $device has no {}{}")",
                             isRoutable ? "routable RoCE v2 GID" : describeFabricGid(addressing, false),
                             isPinned             ? "${pin:+ at index $pin}"
                             : m_needs.gid->range ? " in " + m_needs.gid->range->text()
                                                  : ""));
        code.add(R"(gids+=" $gid")");
        if (m_isHealthcheck)
            code.add(R"sh(now=$(cat "/sys/class/net/$(cat "$port/gid_attrs/ndevs/$gid")/mtu"))sh").add(mtuCheck());
        return code;
    }

    static std::string mtuCheck() {
        return R"([ "$mtu" = 0 ] || [ "$now" = "$mtu" ] || stop "rail $device has MTU $now, not $mtu")";
    }

    Lines interfaceCode() const {
        Lines code{m_isHealthcheck ? R"(IFS=: read -r device rate mtu <<<"$rail")" : "device=$rail"};
        code.addCode(R"sh(
            [ -d "/sys/class/net/$device" ] || stop "rail $device is missing"
            grep -Eqsx 'up|unknown' "/sys/class/net/$device/operstate" || stop "rail $device is down")sh");
        if (m_isHealthcheck)
            code.addCode(R"sh(
                now=$(cat "/sys/class/net/$device/speed" 2>/dev/null) && now=$((now / 1000))
                [ "${now:-0}" -ge "$rate" ] || stop "rail $device runs at a rate of $now Gb/s, not $rate"
                now=$(cat "/sys/class/net/$device/mtu"))sh")
                .add(mtuCheck());
        return code;
    }

    // Sets `files` to those that NCCL opens, in its order. An image or a script may have set NCCL_NET_PLUGIN.
    Lines pluginFilesCode(const Names& usual) const {
        Names forName = m_needs.opensPluginName ? Names{R"("$file")"} : Names();
        for (const std::string& stem : m_needs.pluginStems)
            forName.push_back(fmt::format(R"("{}-$file.so")", stem));
        return {fmt::format("files=({})", shellWords(usual)),
                fmt::format(R"(if [ -n "${{NCCL_NET_PLUGIN{}}}" ]; then)", m_needs.takesPluginList ? "+set" : ":-"),
                "    files=()",
                fmt::format("    for file in ${{NCCL_NET_PLUGIN{}}}; do files+=({}); done",
                            m_needs.takesPluginList ? "//,/ " : "", join(forName, " ")),
                "fi"};
    }

    Lines pluginCode(const PluginRule& plugin) const {
        Names usual;
        for (const std::string& stem : m_needs.pluginStems)
            if (contains(plugin.files, stem + ".so"))
                usual.push_back(stem + ".so");
        Lines code = pluginFilesCode(usual);
        code.add(R"(cached=$(/sbin/ldconfig -p 2>/dev/null | sed -n 's|.*=> \(.*\)/lib[nr]ccl.*|\1|p' | paste -sd:))");
        code.add(fmt::format(R"(IFS=: read -ra folders <<<"$LD_LIBRARY_PATH:$cached{}")",
                             m_resolved.isRccl ? ":/opt/rocm/lib" : ""));
        code.addCode(R"sh(
            plugin=''
            for file in "${files[@]}"; do
                for folder in "${folders[@]}"; do
                    [[ $file == */* ]] && plugin=$file || plugin=$folder/$file
                    [ -f "$plugin" ] && break 2
                done
            done)sh");
        code.add(R"([ -f "$plugin" ] ||)")
            .add(fmt::format(
                R"sh(    stop {}" (${{files[*]:-no file}}) is not on the library path; NCCL_NET_PLUGIN names any other file")sh",
                shellWord("the " + plugin.name + " plugin")));
        code.add(R"(api=$(grep -aoE 'ncclNet(Plugin)?_v[0-9]+' "$plugin" | sed 's/.*_v//' | sort -n | tail -n 1))");
        const int least = oldestPluginApi(m_resolved.oldestNccl);
        code.add(fmt::format(
            R"([ "${{api:-{0}}}" -ge {0} ] || stop "plugin $plugin is too old: its API is v$api, below v{0}")", least));
        if (const int assumed = oldestPluginApi(m_resolved.nccl); assumed > least)
            code.add(
                fmt::format(R"sh([ "${{api:-{0}}}" -ge {0} ] || plugin+=" (API v$api, which {1} would not load)")sh",
                            assumed, m_resolved.nccl.text()));
        if (plugin.versionFile.empty())
            return code;
        code.add(fmt::format(R"(oldest={} && release=$(grep -Eos '[0-9]+\.[0-9]+' {} | sed -n 1p))",
                             shellWord(plugin.oldest), shellWord(plugin.versionFile)));
        return code.addCode(R"sh(
            printf '%s\n' "$oldest" "${release:-$oldest}" | sort -CV ||
                stop "plugin $plugin is too old: it is of release $release, before $oldest")sh");
    }

    void checkPlugin() {
        if (!m_resolved.plugin) {
            m_findings.insert(m_findings.begin(), "no plugin needed");
            return;
        }
        m_findings.insert(m_findings.begin(), "plugin $plugin");
        if (!m_isHealthcheck) {
            m_code.add(pluginCode(*m_resolved.plugin));
            return;
        }
        m_code.comment("The plugin lives in the job's image, which a prolog does not see.");
        m_code.add("plugin='not checked'").add(R"(if [ "${1:-}" = --plugin ]; then)");
        m_code.add(pluginCode(*m_resolved.plugin), 4).add("fi");
    }

    void checkScripts() {
        for (const Instruction& instruction : m_resolved.instructions)
            if (const std::string& path = instruction.values.back().value;
                instruction.operation == Operation::Source && !m_isHealthcheck)
                m_code.add(fmt::format("[ -r {} ] ||", shellWord(path)))
                    .add("    stop " + shellWord("the script " + path + " is missing"));
    }

    void checkMemlock() {
        const std::int64_t least = m_resolved.number("min-memlock");
        if (least == 0)
            return;
        constexpr std::string_view hasIpcLock = "grep -Eq '^CapEff:.*[4-7c-f]...$' /proc/self/status";
        m_code.add("locked=$(ulimit -l)");
        if (m_inKubernetes || m_isHealthcheck)
            m_code.comment("A Pod cannot raise the limit, but IPC_LOCK in effect lifts it.")
                .add(fmt::format("{}{} && locked=unlimited",
                                 m_isHealthcheck ? R"([ -n "${KUBERNETES_SERVICE_HOST:-}" ] && )" : "", hasIpcLock));
        m_code.add(fmt::format(R"([ "$locked" = unlimited ] || [ "$locked" -ge {} ] ||)", least));
        m_code.add(fmt::format(R"(    stop "memlock is $locked KiB, and at least {} are needed")", least));
    }

    const ResolvedPlan& m_resolved;
    Requirements m_needs;
    std::string_view m_nodeName;
    bool m_isHealthcheck;
    bool m_inKubernetes;
    const PerNode& m_rails;
    bool m_hasVerbs;
    Lines m_code;
    Names m_findings;
};

} // namespace

Lines preflightFunction(const ResolvedPlan& resolved, std::string_view nodeName, bool inKubernetes) {
    const Lines checks = NodeChecks(resolved, nodeName, false, inKubernetes).code();
    // Local, so that the job's own variables of these names are left as they were.
    Names declaration{"local"};
    const std::string code = replaceAll(replaceAll(checks.text(), "${", "$"), "++", "$");
    for (const std::string_view name : splitWords(preflightVariables))
        if (hasText(code, fmt::format("${}", name)))
            declaration.emplace_back(name);
    return Lines()
        .comment("Stops the job at once on a node where it would hang or run slowly.")
        .add(shellFunction("preflight", Lines().command(declaration).add(checks)));
}

Lines gidLookupCode(const ResolvedPlan& resolved, std::string_view nodeName) {
    if (!resolved.looksUpGid)
        return {};
    // It runs in a subshell, and so leaves the job's own variables alone.
    return Lines()
        .comment("The Pod's entries follow those of the host and of other Pods, which this NCCL cannot pass over.")
        .add(shellFunction("own_gid_index", NodeChecks(resolved, "$1", false, true).lookUpCode()))
        .add(fmt::format(R"(NCCL_IB_GID_INDEX=$(own_gid_index "{}") || exit 1)", nodeName))
        .add("export NCCL_IB_GID_INDEX");
}

Lines healthCode(const ResolvedPlan& resolved) {
    return NodeChecks(resolved, launch::shellNodeName, true, false).code();
}

} // namespace weft
