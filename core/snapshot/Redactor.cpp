#include "snapshot/Redactor.h"

#include "catalog/Secrets.h"
#include "snapshot/Fields.h"

#include <re2/re2.h>

namespace weft {
namespace {

using snapshot::Text;

bool matchesAny(std::string_view text, std::string_view patterns) {
    return std::ranges::any_of(splitWords(patterns), [text](auto pattern) { return matchesPattern(text, pattern); });
}

// The rest of a reason may name a bastion, a user or a key.
std::string causeAlone(const std::string& reason) {
    for (const char* cause :
         {"connection refused", "timed out", "no route to host", "permission denied", "host key", "cannot be resolved",
          "cancelled", "connection reset", "connection closed", "connection was closed", "connection was cut",
          "endless output", "not installed", "takes root"})
        if (hasText(lower(reason), cause))
            return std::string(cause) + " (the rest is redacted)";
    return "the reason is redacted";
}

// Of a Kubernetes label or resource: a vendor chose it, not the site.
bool isVendorsKey(std::string_view key) {
    const std::size_t slash = key.find('/');
    return slash != std::string_view::npos &&
           matchesAny("." + std::string(key.substr(0, slash)),
                      "*.kubernetes.io *.k8s.io *.k8s.aws *.amazonaws.com *.nvidia.com *.mellanox.com *.amd.com "
                      "*.intel.com *.openshift.io *.coreweave.com *.coreweave.cloud *.oraclecloud.com *.google.com "
                      "*.gke.io *.azure.com .slurm .rdma");
}

class ClusterRedaction {
public:
    explicit ClusterRedaction(StandIns& standIns) : m_standIns(standIns) {}

    template <class T> void redact(T& value, Text kind = Text::Hidden, Text keyKind = Text::Hidden) {
        if constexpr (std::is_same_v<T, std::string>) {
            value = shown(value, kind);
        } else if constexpr (std::is_same_v<T, Address> || std::is_same_v<T, Prefix>) {
            value = m_standIns.address(value);
        } else if constexpr (requires { value.has_value(); }) {
            if (value)
                redact(*value, kind, keyKind);
        } else if constexpr (requires { typename T::mapped_type; }) {
            T renamed;
            for (auto& [key, entry] : value) {
                redact(entry, kindUnder(key, kind));
                renamed.emplace(shown(key, keyKind), std::move(entry));
            }
            value = std::move(renamed);
        } else if constexpr (requires { value.begin(); }) {
            for (auto& item : value)
                redact(item, kind);
        } else if constexpr (std::is_class_v<T>) {
            snapshot::fields(value, [this](auto, auto& member, auto... kinds) { this->redact(member, kinds...); });
        }
    }

private:
    // In a map, it is the key that says what a value is.
    static Text kindUnder(const std::string& key, Text kind) {
        if (kind == Text::Dmi)
            return key == "chassis_asset_tag" ? kind : isModelsField(key) ? Text::Harmless : Text::Hidden;
        if (kind != Text::Label)
            return kind;
        const bool isHardware =
            isVendorsKey(key) && matchesAny(key, "feature.node.kubernetes.io/* nvidia.com/cuda.* nvidia.com/gpu.count "
                                                 "nvidia.com/gpu.product */flavor */instance-type */arch */os");
        return isHardware                     ? Text::Harmless
               : key.ends_with("/gpu.clique") ? Text::NvlinkCluster
               : key.ends_with("/hostname")   ? Text::Host
                                              : Text::Hidden;
    }

    static bool isModelsField(std::string_view key) {
        return matchesAny(key, "sys_vendor product_name product_family product_version board_vendor board_name "
                               "bios_vendor bios_version chassis_vendor");
    }

    std::string shown(const std::string& text, Text kind) {
        static const RE2 figure(R"(-?[\d. \t]*(?:[kKMGTPm]i?)?|main|local|default)");
        switch (kind) {
        case Text::Hidden: break;
        case Text::Harmless: return m_standIns.harmless(text);
        case Text::Figure: return RE2::FullMatch(text, figure) && !Address::parse(text) ? text : m_standIns.label(text);
        case Text::Host: return m_standIns.host(text);
        case Text::Switch: return m_standIns.switchName(text);
        case Text::PortName: return m_standIns.portName(text);
        case Text::CableEnd: return m_standIns.hostOrSwitch(text);
        case Text::Guid: return m_standIns.hardwareId(text);
        case Text::NvlinkCluster: return clique(text);
        case Text::Path: return m_standIns.path(text);
        case Text::Settings: return settings(text);
        case Text::Reason: return causeAlone(text);
        case Text::Label: return labelKey(text);
        case Text::Resource: return resource(text);
        case Text::Dmi: // two clouds are recognised by their asset tags
            if (isModelsField(text) ||
                matchesAny(text, "chassis_asset_tag OracleCloud.com 7783-7084-3265-9085-8269-3286-77"))
                return text;
        }
        return m_standIns.label(text);
    }

    // A UUID, and in a label its clique after a dot.
    std::string clique(const std::string& text) {
        const std::size_t dot = text.find('.');
        return m_standIns.nvlinkCluster(text.substr(0, dot)) +
               (dot == std::string::npos ? "" : "." + shown(text.substr(dot + 1), Text::Figure));
    }

    std::string owner(const std::string& key) {
        const std::size_t slash = key.find('/');
        return slash == std::string::npos ? ""
               : isVendorsKey(key)        ? m_standIns.harmless(key.substr(0, slash + 1))
                                          : m_standIns.label(key.substr(0, slash)) + ".example/";
    }

    // What follows its owner tells whether it is an RDMA device.
    std::string resource(const std::string& key) {
        const std::string own = owner(key);
        return own + m_standIns.harmless(key.substr(key.find('/') + 1));
    }

    std::string labelKey(const std::string& key) {
        const std::string name = key.substr(key.find('/') + 1);
        if (name == "rack" || (isVendorsKey(key) && !key.starts_with("node-role.")))
            return resource(key);
        const std::string own = owner(key);
        return own + m_standIns.label(name);
    }

    // The lines keep their numbers, which findings cite. Any that sets no variable of the fabric becomes a bare
    // comment.
    std::string settings(std::string_view text) {
        static const RE2 setting(R"((\s*(?:export\s+)?)(\w+)(\s*=)([^#]*)(#?).*)", RE2::Latin1);
        // The lines of a ucx.conf hold only on the machines that their section is for.
        static const RE2 section(R"((\s*)\[([^\]]*)\].*)", RE2::Latin1);
        static const RE2 condition(R"((\s*(?:CPU vendor|CPU model|Product name)\s*[=:][^;]*).*)", RE2::Latin1);
        Names lines;
        for (const std::string_view line : split(text, '\n')) {
            std::string start, name, equals, value, comment;
            if (RE2::FullMatch(std::string(line), setting, &start, &name, &equals, &value, &comment) &&
                mayShowValueOf(upper(name)))
                lines.push_back(
                    start.append(name).append(equals).append(m_standIns.value(name, value)).append(comment));
            else if (RE2::FullMatch(std::string(line), section, &start, &name))
                lines.push_back(start.append("[").append(m_standIns.label(name)).append("]"));
            else if (RE2::FullMatch(std::string(line), condition, &start))
                lines.push_back(start);
            else
                lines.emplace_back(trim(line).empty() ? line : "#");
        }
        return join(lines, "\n");
    }

    StandIns& m_standIns;
};

} // namespace

Cluster redacted(Cluster seen, StandIns& standIns) {
    standIns.nameHosts(seen);
    seen.name.reset();
    seen.description.reset();
    forEachKnownNode(seen, [](Node& node) { node.measured = {.passedAt = node.measured.passedAt}; });
    ClusterRedaction(standIns).redact(seen);
    seen.name = "redacted";
    seen.redacted = true;
    return seen;
}

Cluster redacted(Cluster seen) {
    StandIns standIns;
    return redacted(std::move(seen), standIns);
}

} // namespace weft
