#include "export/PodTemplate.h"

#include "base/YamlText.h"
#include "export/Claims.h"
#include "export/Script.h"
#include "profile/Placement.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::pair<std::string, std::string> cutAt(const std::string& text, char separator) {
    const auto at = text.find(separator);
    return {text.substr(0, at), at == text.npos ? "" : text.substr(at + 1)};
}

std::string yamlEntry(std::string_view key, std::string_view value) {
    return fmt::format("{}: {}", yamlScalar(key), yamlScalar(value));
}

Lines hostnameRequirement(const char* operation, Names nodes) {
    Lines lines{"- key: kubernetes.io/hostname", fmt::format("  operator: {}", operation), "  values:"};
    sortUnique(nodes);
    for (const std::string& node : nodes)
        lines.add("    - " + yamlScalar(node));
    return lines;
}

Lines affinityLines(const ResolvedPlan& resolved, bool hasPeers) {
    Lines affinity;
    if (!resolved.pinned.empty() || !resolved.excluded.empty()) {
        affinity = {"nodeAffinity:", "  requiredDuringSchedulingIgnoredDuringExecution:", "    nodeSelectorTerms:",
                    "      - matchExpressions:"};
        if (!resolved.pinned.empty())
            affinity.add(hostnameRequirement("In", resolved.pinned), 10);
        if (!resolved.excluded.empty())
            affinity.add(hostnameRequirement("NotIn", resolved.excluded), 10);
    }
    if (!resolved.preferred.empty()) {
        if (affinity.empty())
            affinity.add("nodeAffinity:");
        affinity.add({"preferredDuringSchedulingIgnoredDuringExecution:", "  - weight: 100",
                      "    preference:", "      matchExpressions:"},
                     2);
        affinity.add(hostnameRequirement("In", resolved.preferred), 10);
    }
    Names keys{resolved.answer("keep-together"), resolved.domainLabel};
    std::erase(keys, "");
    sortUnique(keys);
    const auto addTerms = [&](const char* kind, const Names& topologyKeys) {
        affinity.add({kind, "  requiredDuringSchedulingIgnoredDuringExecution:"}, 0);
        for (const std::string& key : topologyKeys)
            affinity.add({"    - " + yamlEntry("topologyKey", key),
                          "      labelSelector:", "        matchLabels:", "          " + jobLabel(resolved)});
    };
    if (hasPeers && !keys.empty())
        addTerms("podAffinity:", keys);
    if (hasPeers) {
        affinity.comment("One Pod to a node, even where two would fit.");
        addTerms("podAntiAffinity:", {"kubernetes.io/hostname"});
    }
    return affinity.empty() ? affinity : Lines{"affinity:"}.add(affinity, 2);
}

Lines resourceLines(const ResolvedPlan& resolved) {
    std::map<std::string, std::string> limits{{resolved.answer("gpu-resource"), resolved.answer("gpus-per-node")}};
    for (const std::string& name : resolved.words("rdma-resource"))
        limits[name] = resolved.answer("rdma-count");
    for (const std::string& resource : resolved.words("resources"))
        limits[cutAt(resource, '=').first] = cutAt(resource, '=').second;
    Lines lines{"resources:", "  limits:"};
    for (const auto& [name, amount] : limits)
        lines.add(fmt::format("    {}: {}", yamlScalar(name), amount));
    Lines claims;
    for (const PodClaim& claim : podClaims(resolved))
        claims.add("- name: " + claim.name);
    return claims.empty() ? lines : lines.add("  claims:").add(claims, 4);
}

Lines securityLines(const ResolvedPlan& resolved) {
    Lines lines;
    if (!usesRdma(resolved.fabric))
        return lines;
    lines.add("securityContext:");
    if (needsPrivilege(resolved))
        lines.add(Lines().comment("No RDMA resource was named, and without one nothing less can open the devices."), 2)
            .add("  privileged: true");
    lines.add(
        Lines().comment("RDMA pins memory. This lifts the limit for root; other users need it raised in the runtime."),
        2);
    return lines.add({"  capabilities:", "    add: [IPC_LOCK]"}, 0);
}

struct Volumes {
    Lines mounts{"volumeMounts:", "  - name: shm", "    mountPath: /dev/shm"};
    Lines volumes{"volumes:", "  # The default of 64 MiB is too small for NCCL.", "  - name: shm",
                  "    emptyDir:", "      medium: Memory"};
    Names paths{"/dev/shm"};

    // SOURCE[:PATH[:ro]]
    void add(const std::string& mount) {
        const auto parts = split(mount, ':');
        const std::string_view path = parts[parts.size() > 1 ? 1 : 0];
        if (contains(paths, path))
            return;
        const std::string name = mount == "/dev/infiniband" ? "rdma" : fmt::format("mount-{}", paths.size());
        paths.emplace_back(path);
        mounts.add("  - name: " + name).add("    " + yamlEntry("mountPath", path));
        if (parts.size() > 2)
            mounts.add("    readOnly: true");
        volumes.add("  - name: " + name);
        if (mount.starts_with('/'))
            volumes.add("    hostPath:").add("      " + yamlEntry("path", parts[0]));
        else
            volumes.add("    persistentVolumeClaim:").add("      " + yamlEntry("claimName", parts[0]));
        // Or else a missing file would be made, as an empty folder.
        if (mount.starts_with('/') && parts[0].ends_with(".xml"))
            volumes.add("      type: File");
    }
};

Lines gkeAnnotations(const Names& networks) {
    Lines lines{"networking.gke.io/default-interface: eth0", "networking.gke.io/interfaces: |", "  [",
                R"(    {"interfaceName": "eth0", "network": "default"},)"};
    // eth1 is by custom the second gVNIC.
    for (std::size_t i = 0; i < networks.size(); ++i)
        lines.add(fmt::format(R"(    {{"interfaceName": "eth{}", "network": "{}"}}{})", i + 2, networks[i],
                              i + 1 < networks.size() ? "," : ""));
    return lines.add("  ]");
}

} // namespace

SplitSettings splitSettings(const ResolvedPlan& resolved) {
    SplitSettings split;
    bool followsScript = false;
    for (const Instruction& instruction : resolved.instructions) {
        followsScript = followsScript || instruction.operation == Operation::Source;
        const bool isPlain = instruction.operation == Operation::Set && instruction.isUniform() && !followsScript;
        (isPlain ? split.listed : split.scripted).push_back(instruction);
    }
    return split;
}

std::string unexpanded(std::string_view text) {
    std::string escaped;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::string_view rest = text.substr(i);
        escaped += rest[0];
        if (!rest.starts_with("$$") && !rest.starts_with("$("))
            continue;
        // Kubernetes copies $(...) whole when it names no variable, so a command substitution can stay readable.
        const std::string_view inside = rest.substr(2, rest.find(')') - 2);
        const bool isCommand =
            rest[1] == '(' && hasText(inside, " ") && !hasText(inside, "$$") && !hasText(inside, "$(");
        if (!isCommand)
            escaped += '$';
    }
    return escaped;
}

Lines scriptItem(const Lines& script) {
    const std::string text = unexpanded(script.text());
    if (!isPlainYamlText(text))
        return {"- " + yamlQuoted(text)};
    Lines item{"- |"};
    for (const std::string_view line : splitLines(text))
        item.add(Lines{std::string(line)}, 2);
    return item;
}

Lines envItem(std::string_view name, std::string_view value) {
    return {"- " + yamlEntry("name", name), "  value: " + yamlQuoted(replaceAll(value, "$", "$$"))};
}

Lines envItems(const std::vector<Instruction>& instructions) {
    Lines items;
    for (const Instruction& instruction : instructions)
        items.comment(reasonOf(instruction)).add(envItem(instruction.name, instruction.values[0].value));
    return items;
}

Lines fieldItem(std::string_view name, std::string_view field) {
    return {"- " + yamlEntry("name", name), "  valueFrom:", "    fieldRef:", fmt::format("      fieldPath: {}", field)};
}

Lines nodeNameItem() { return fieldItem("NODE_NAME", "spec.nodeName"); }

Lines objectHead(const ResolvedPlan& resolved, std::string_view apiVersion, std::string_view kind, bool isQueued,
                 std::string_view suffix) {
    Lines head{fmt::format("apiVersion: {}", apiVersion), fmt::format("kind: {}", kind),
               "metadata:", "  " + yamlEntry("name", resolved.answer("name").append(suffix))};
    if (const std::string space = resolved.answer("namespace"); !space.empty())
        head.add("  " + yamlEntry("namespace", space));
    head.add("  labels:").add("    " + jobLabel(resolved));
    if (const std::string queue = resolved.answer("queue"); isQueued && !queue.empty())
        head.add("    " + yamlEntry("kueue.x-k8s.io/queue-name", queue));
    return head;
}

std::string jobLabel(const ResolvedPlan& resolved) {
    return yamlEntry("app.kubernetes.io/name", resolved.answer("name"));
}

Lines networkAnnotations(const ResolvedPlan& resolved) {
    Names networks = resolved.words("networks");
    if (networks.empty())
        return {};
    Lines lines{"annotations:"};
    if (resolved.answer("attachment") == "gke")
        return lines.add(gkeAnnotations(networks), 2);
    // Each mention brings one virtual function.
    if (resolved.attachment == Attachment::Sriov && networks.size() == 1)
        networks.assign(static_cast<std::size_t>(resolved.number("rdma-count")), std::string(networks[0]));
    return lines.add("  k8s.v1.cni.cncf.io/networks: " + yamlQuoted(join(networks, ",")));
}

Lines hostPortLines(const ResolvedPlan& resolved, const std::vector<int>& ports) {
    if (resolved.attachment != Attachment::Host || ports.empty())
        return {};
    Lines lines{"# The scheduler then avoids a node on which another Pod has this port.", "ports:"};
    for (const int port : ports)
        lines.add(fmt::format("  - containerPort: {}", port));
    return lines;
}

Lines selectorAndTolerations(const ResolvedPlan& resolved) {
    Lines lines;
    std::map<std::string, std::string> selector;
    for (const std::string& label : resolved.words("selector"))
        selector[cutAt(label, '=').first] = cutAt(label, '=').second;
    if (!selector.empty())
        lines.add("nodeSelector:");
    for (const auto& [key, value] : selector)
        lines.add("  " + yamlEntry(key, value));
    if (!resolved.words("tolerations").empty())
        lines.add("tolerations:");
    for (const std::string& toleration : resolved.words("tolerations")) {
        const auto [taint, effect] = cutAt(toleration, ':');
        const auto [key, value] = cutAt(taint, '=');
        lines.add("  - " + yamlEntry("key", key))
            .add(value.empty() ? "    operator: Exists" : "    " + yamlEntry("value", value));
        if (!effect.empty())
            lines.add("    effect: " + effect);
    }
    return lines;
}

Lines fabricPodSpec(const ResolvedPlan& resolved, std::string_view container, const Lines& process) {
    Volumes volumes;
    if (needsPrivilege(resolved))
        volumes.add("/dev/infiniband");
    for (const std::string& mount : resolved.mounts)
        volumes.add(mount);
    Lines spec;
    if (resolved.attachment == Attachment::Host)
        spec = {"hostNetwork: true", "dnsPolicy: ClusterFirstWithHostNet"};
    spec.add(selectorAndTolerations(resolved)).add(affinityLines(resolved, resolved.number("nodes") > 1));
    Lines claims;
    for (const PodClaim& claim : podClaims(resolved))
        claims.add("- name: " + claim.name).add("  " + yamlEntry("resourceClaimTemplateName", claim.templateName));
    if (!claims.empty())
        spec.add("resourceClaims:").add(claims, 2);
    spec.add(
        {"containers:", fmt::format("  - name: {}", container), "    image: " + yamlQuoted(resolved.answer("image"))});
    spec.add(process, 4).add(resourceLines(resolved), 4).add(securityLines(resolved), 4).add(volumes.mounts, 4);
    return spec.add(volumes.volumes);
}

Lines fabricPodTemplate(const ResolvedPlan& resolved, std::string_view container, const Lines& process,
                        const Lines& extraSpec, const Lines& extraLabels) {
    Lines lines{"metadata:", "  labels:", "    " + jobLabel(resolved)};
    lines.add(extraLabels, 4).add(networkAnnotations(resolved), 2).add("spec:");
    return lines.add(extraSpec, 2).add(fabricPodSpec(resolved, container, process), 2);
}

Draft manifest(const ResolvedPlan& resolved, std::string_view what, const Lines& objects, std::string_view advice) {
    const std::string usage = fmt::format("Start it with kubectl apply -f.{}{}", advice.empty() ? "" : " ", advice);
    return {headerComment(resolved, what, usage).add(claimObjects(resolved)).add(objects).text(), resolved.instructions,
            resolved.answer("name") + ".yaml"};
}

} // namespace weft
