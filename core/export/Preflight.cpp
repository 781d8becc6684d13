#include "export/Preflight.h"

#include "base/Shell.h"
#include "catalog/Releases.h"
#include "export/Script.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::string_view preflightVariables = "node rails rail device number port verbs index gid gids names cached "
                                                "folders folder plugin api oldest release locked";

// The oldest interface of a network plugin that this NCCL loads.
int oldestPluginApi(Version nccl) { return nccl.has(needsPluginApi6) ? 6 : nccl.has(needsPluginApi5) ? 5 : 4; }

class NodeChecks {
public:
    NodeChecks(const ResolvedPlan& resolved, std::string_view nodeName, bool isHealthcheck, bool inKubernetes)
        : m_resolved(resolved), m_nodeName(nodeName), m_isHealthcheck(isHealthcheck), m_inKubernetes(inKubernetes),
          m_rails(isHealthcheck ? resolved.health : resolved.ports),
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
            whole.add(m_isHealthcheck ? R"(stop() { echo "$node: $*"; exit 1; })"
                                      : R"(stop() { echo "weft preflight: $node: $*" >&2; exit 1; })");
        return whole.add(m_code);
    }

private:
    void checkRails() {
        const bool isRoce = m_resolved.fabric == FabricKind::Roce;
        if (m_rails.back().value.empty())
            findRails();
        else
            listRails();
        m_code.add(isRoce ? "names='' gids=''" : "names=''").add("for rail in $rails; do");
        m_code.add(m_hasVerbs ? portCode() : interfaceCode(), 4).add(R"(    names+=" $device")").add("done");
        m_findings.emplace_back(m_resolved.fabric == FabricKind::Tcp ? "interface$names" : "rails$names");
        m_findings.emplace_back(isRoce ? "GID$gids" : "no GID needed");
    }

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
        const NameList list = NameList::parse(hcas ? hcas->values.back().value : "", SIZE_MAX);
        Names patterns;
        for (const NameList::Entry& entry : list.entries)
            patterns.push_back(fmt::format("{}{}:{}", shellWord(entry.name), list.exact ? "" : "*",
                                           entry.port > 0 ? std::to_string(entry.port) : "*"));
        const bool isSriov = m_resolved.attachment == Attachment::Sriov;
        m_code.addCode(R"sh(
            rails=''
            for port in /sys/class/infiniband/*/ports/*; do
                device=${port%/ports/*} && device=${device##*/}
                [ -d "$port" ] || continue
                grep -qsFx "$device" /sys/class/infiniband_verbs/*/ibdev || continue # NCCL does not list it)sh");
        if (!patterns.empty())
            m_code.add(fmt::format(fmt::runtime(list.excludes
                                                    ? "    case $device:${{port##*/}} in {}) continue ;; esac"
                                                    : "    case $device:${{port##*/}} in {}) ;; *) continue ;; esac"),
                                   join(patterns, " | ")));
        // A vendor's prefix names only rails, so one that is down is a fault. Otherwise it may be a spare port.
        if (isSriov)
            m_code.add(openingCode("continue"), 4);
        if (!isSriov && (!hcas || hcas->isUsersChoice))
            m_code.add(R"(    grep -qs ACTIVE "$port/state" || continue)");
        else
            m_code.add(R"(    [ ! -d "${port%/*}/3" ] || grep -qs ACTIVE "$port/state" || continue # between planes)");
        m_code.add(fmt::format(R"(    rails+=" $device:${{port##*/}}{}")", m_isHealthcheck ? ":0:0" : "")).add("done");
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
        code.add(openingCode(R"(stop "rail $device has no usable device file")"));
        if (hasLaterPorts())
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

    // A pattern for the fabric's GIDs, as sysfs prints them.
    std::string gidPattern(Addressing addressing) const {
        if (addressing != Addressing::Routable)
            return addressing == Addressing::SelfAssigned ? "0000:*:ffff:a9fe:*" : "fe80:*";
        const Instruction* family = m_resolved.instruction("NCCL_IB_ADDR_FAMILY");
        constexpr std::string_view ipv4 = "0000:*:ffff:*";
        constexpr std::string_view ipv6 = "[23]* | f[cd]*";
        if (!family || m_resolved.instruction("NCCL_IB_GID_INDEX"))
            return fmt::format("{} | {}", ipv4, ipv6);
        return std::string(family->values.back().value == "AF_INET6" ? ipv6 : ipv4);
    }

    // Left to itself, NCCL takes the first IPv4 entry even if that is in 169.254/16.
    Lines linkLocalCode(bool isPinned) const {
        const Instruction* family = m_resolved.instruction("NCCL_IB_ADDR_FAMILY");
        if (isPinned || !family || family->values.back().value == "AF_INET6")
            return {"fe80:* | 0000:*:ffff:a9fe:*) ;; # link-local"};
        return Lines().addCode(R"sh(
            fe80:*) ;; # link-local
            0000:*:ffff:a9fe:*) # link-local too, but NCCL takes it unless it is steered
                [ -n "${NCCL_IB_ADDR_RANGE:-}" ] ||
                    grep -Eqs '^NCCL_IB_(GID_INDEX|ADDR_RANGE)=' /etc/[nr]ccl.conf ~/.[nr]ccl.conf ||
                    stop "rail $device has no routable RoCE v2 GID ahead of the link-local one at index $index" ;;)sh");
    }

    Lines gidCode() const {
        const Instruction* index = m_resolved.instruction("NCCL_IB_GID_INDEX");
        const bool isPinned = index && !index->values.back().value.starts_with('-');
        Lines code{"gid=''"};
        if (isPinned)
            code.addCode(R"sh(
                for index in ${NCCL_IB_GID_INDEX:-$(seq 0 255)}; do
                    grep -qs v2 "$port/gid_attrs/types/$index" || continue)sh");
        else
            code.add(R"(for index in $(cd "$port/gid_attrs/types" && grep -ls v2 -- * | sort -n); do)");
        // A Pod's table may list the host's entries too.
        if (m_resolved.attachment != Attachment::Host)
            code.add(R"sh(    [ -e "/sys/class/net/$(cat "$port/gid_attrs/ndevs/$index")" ] || continue)sh");
        const Addressing addressing =
            parseEnum<Addressing>(m_resolved.answer("addresses")).value_or(Addressing::Routable);
        const bool isRoutable = addressing == Addressing::Routable;
        code.add(R"(    case $(cat "$port/gids/$index") in)").add(isRoutable ? linkLocalCode(isPinned) : Lines(), 8);
        code.add(fmt::format("        {}) gid=$index && break ;;", gidPattern(addressing))).add("    esac").add("done");
        code.add(fmt::format(R"([ -n "$gid" ] || stop "rail $device has no {}{}")",
                             isRoutable ? "routable RoCE v2 GID" : describeFabricGid(addressing, false),
                             isPinned ? "${NCCL_IB_GID_INDEX:+ at index $NCCL_IB_GID_INDEX}" : ""));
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

    Lines pluginCode(const PluginRule& plugin) const {
        const bool isRccl = m_resolved.answer("gpu-vendor") == "amd";
        Lines code{
            R"(cached=$(/sbin/ldconfig -p 2>/dev/null | sed -n 's|.*=> \(.*\)/lib[nr]ccl.*|\1|p' | paste -sd:))",
            fmt::format(R"(IFS=: read -ra folders <<<"$LD_LIBRARY_PATH:$cached{}")", isRccl ? ":/opt/rocm/lib" : ""),
            "plugin=''", R"(for folder in "${folders[@]}"; do)"};
        for (const std::string& file : plugin.files)
            code.add(fmt::format(R"(    [ -e "$folder"/{0} ] && plugin=$folder/{0} && break)", shellWord(file)));
        const std::string missing =
            fmt::format("the {} plugin ({}) is not on the library path", plugin.name, plugin.files[0]);
        code.add("done").add(R"([ -n "$plugin" ] || stop )" + shellWord(missing));
        code.add(R"(api=$(grep -aoE 'ncclNet(Plugin)?_v[0-9]+' "$plugin" | sed 's/.*_v//' | sort -n | tail -n 1))");
        code.add(fmt::format(
            R"([ "${{api:-{0}}}" -ge {0} ] || stop "plugin $plugin is too old: its API is v$api, below v{0}")",
            oldestPluginApi(m_resolved.nccl)));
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
    const std::string code = replaceAll(checks.text(), "${", "$");
    for (const std::string_view name : splitWords(preflightVariables))
        if (hasText(code, fmt::format("${}", name)))
            declaration.emplace_back(name);
    return Lines()
        .comment("Stops the job at once on a node where it would hang or run slowly.")
        .add(shellFunction("preflight", Lines().command(declaration).add(checks)));
}

Lines healthCode(const ResolvedPlan& resolved) {
    return NodeChecks(resolved, launch::shellNodeName, true, false).code();
}

} // namespace weft
