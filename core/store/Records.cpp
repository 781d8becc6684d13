#include "store/SavedCluster.h"

#include "base/Files.h"
#include "catalog/Secrets.h"
#include "model/JsonRecord.h"
#include "snapshot/Succession.h"

#include <fmt/format.h>

// The small files of a saved cluster. Their keys are released: add, never rename.
namespace weft {

void recordFields(RecordOf<Way> auto& way, auto&& field) {
    auto& access = way.access;
    field("hosts", way.hosts);
    field("finds_hosts", way.findsHosts);
    field("via", access.via);
    field("login", access.login);
    field("fanout", access.fanout);
    field("timeout", access.timeout);
    field("sudo", access.sudo);
    field("ssh_client", access.ssh.client);
    field("ssh_config", access.ssh.configFile);
    field("user", access.ssh.user);
    field("identity_files", access.ssh.identityFiles);
    field("jump", access.ssh.jump);
    field("account", access.slurm.account);
    field("partition", access.slurm.partition);
    field("time", access.slurm.time);
    field("jobid", access.slurm.jobId);
    field("image", access.slurm.image);
    field("nodes", access.slurm.nodes);
    field("gpus_per_node", access.slurm.gpusPerNode);
    field("srun", access.slurm.extraArguments);
    field("context", access.kube.context);
    field("namespace", access.kube.inNamespace);
    field("selector", access.kube.selector);
    field("container", access.kube.container);
}

void recordFields(RecordOf<Hca> auto& card, auto&& field) {
    field("device", card.name);
    field("pci", card.pci);
    field("role", card.role);
}

void recordFields(RecordOf<Acceptance> auto& entry, auto&& field) {
    field("node", entry.node);
    field("port", entry.port);
    field("rule", entry.rule);
    field("reason", entry.reason);
}

void recordFields(RecordOf<RepairNotes> auto& notes, auto&& field) {
    field("accepted", notes.accepted);
    field("remarks", notes.remarks);
}

namespace {

constexpr int recordVersion = 1;
constexpr std::size_t largestRecord = 64 * mebibyte;

using GivenRoles = std::map<std::string, std::vector<Hca>>;

// NAME.json, whose content is under the key NAME.
template <class T> class RecordFile {
public:
    RecordFile(const std::filesystem::path& folder, std::string name)
        : m_name(std::move(name)), m_path(folder / (m_name + ".json")) {}

    T read(Names& troubles) const {
        if (std::error_code ignored; !std::filesystem::exists(m_path, ignored))
            return {};
        auto value = readText(m_path, largestRecord).and_then([this](const std::string& text) { return parse(text); });
        if (!value)
            troubles.push_back(printable(value.error().text()) + "; going on without it");
        return std::move(value).value_or(T());
    }

    Result<void> write(const T& value) const {
        const Json json{{"format", "weft-" + m_name}, {"version", recordVersion}, {m_name, encodeRecord(value)}};
        return writeFile(m_path, jsonText(json),
                         [this](const std::string& old) { return parse(old) ? "" : notWeftsOwn; })
            .map([](const Written&) {});
    }

    Result<void> change(const std::function<void(T&)>& edit) const {
        Names troubles;
        const T before = read(troubles);
        T after = before;
        edit(after);
        return after == before ? Result<void>() : write(after);
    }

private:
    Result<T> parse(const std::string& text) const {
        try {
            const auto json = nlohmann::json::parse(text);
            if (json.at("version").get<int>() > recordVersion)
                return fail("was written by a newer Weft", m_path);
            return decodedRecord<T>(json.at(m_name));
        } catch (const nlohmann::json::parse_error& error) {
            return fail("is damaged: broken JSON", m_path, lineAt(text, error.byte - 1));
        } catch (const std::exception&) {
            return fail("is damaged: a value is missing, or of the wrong kind", m_path);
        }
    }

    std::string m_name;
    std::string m_path;
};

// It must work from any folder, and hold no secret.
void makeKeepable(NodeAccess& access) {
    std::error_code ignored;
    const auto anchor = [&ignored](std::string& path) {
        if (!path.empty() && !path.starts_with('~') && std::filesystem::exists(path, ignored))
            path = std::filesystem::absolute(path, ignored).lexically_normal();
    };
    anchor(access.ssh.configFile);
    std::ranges::for_each(access.ssh.identityFiles, anchor);
    std::erase_if(access.slurm.extraArguments, [](const std::string& word) { return withoutSecrets(word) != word; });
    access.slurm.image = withoutSecrets(access.slurm.image);
}

// Returns what it has left out.
Names dropSecrets(Plan& plan) {
    Names dropped = dropOtherVariables(plan);
    std::erase_if(plan.answers, [&dropped](const auto& answer) {
        const bool mayBeSecret = withoutSecrets(answer.second) != answer.second ||
                                 (answer.first.ends_with("command") && !isPlainCommand(answer.second));
        if (mayBeSecret)
            dropped.push_back(answer.first);
        return mayBeSecret;
    });
    return dropped;
}

} // namespace

void SavedCluster::applyRoles(Cluster& cluster, Names& troubles) const {
    const GivenRoles roles = RecordFile<GivenRoles>(m_folder, "roles").read(troubles);
    forEachKnownNode(cluster, [&roles](Node& node) {
        if (const auto given = roles.find(node.name); given != roles.end())
            keepRoles(given->second, node);
    });
}

// The role of a card that is missing now is kept for its return.
Result<void> SavedCluster::takeRoles(Cluster& cluster) const {
    return RecordFile<GivenRoles>(m_folder, "roles").change([&cluster](GivenRoles& roles) {
        forEachKnownNode(cluster, [&roles](Node& node) {
            std::vector<Hca>& given = roles[node.name];
            for (Hca& card : node.hcas ? std::span(*node.hcas) : std::span<Hca>()) {
                std::erase_if(given, [&card](const Hca& old) {
                    return old.pci && card.pci ? old.pci == card.pci : old.name == card.name;
                });
                if (const auto role = std::exchange(card.role, std::nullopt))
                    given.push_back({.name = card.name, .pci = card.pci, .role = role});
            }
        });
        std::erase_if(roles, [](const auto& node) { return node.second.empty(); });
    });
}

Ways SavedCluster::ways(Names& troubles) const { return RecordFile<Ways>(m_folder, "access").read(troubles); }

Result<void> SavedCluster::writeWays(const std::function<void(Ways&)>& change) const {
    return RecordFile<Ways>(m_folder, "access").change([&change](Ways& ways) {
        change(ways);
        for (Way& way : ways)
            makeKeepable(way.access);
    });
}

RepairNotes SavedCluster::notes(Names& troubles) const {
    return RecordFile<RepairNotes>(m_folder, "notes").read(troubles);
}

Result<void> SavedCluster::changeNotes(const std::function<void(RepairNotes&)>& change) const {
    return whileLocked([&] { return RecordFile<RepairNotes>(m_folder, "notes").change(change); });
}

Desk SavedCluster::desk() const {
    Names unimportant;
    return RecordFile<Desk>(m_folder, "window").read(unimportant);
}

// The last to write wins, so it need not wait for the lock.
Result<void> SavedCluster::keepDesk(const Desk& desk) const {
    return exists() ? RecordFile<Desk>(m_folder, "window").write(desk) : Result<void>();
}

std::optional<Plan> SavedCluster::plan(Names& troubles) const {
    const std::string path = m_folder / "plan.yaml";
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return std::nullopt;
    auto kept = loadPlan(path);
    if (kept)
        return std::move(*kept);
    troubles.push_back(printable(kept.error().text()) + "; going on without it");
    return std::nullopt;
}

Result<Written> SavedCluster::keepPlan(Plan plan) const {
    const Names dropped = dropSecrets(plan);
    Written written;
    return whileLocked([&] {
               return savePlan(std::move(plan), m_folder / "plan.yaml").map([&written](Written done) {
                   written = std::move(done);
               });
           })
        .map([&] {
            if (!dropped.empty())
                written.note += fmt::format("{}The plan of {} is kept without {}, which may hold a secret.",
                                            written.note.empty() ? "" : "\n", source(), quotedList(dropped));
            return written;
        });
}

} // namespace weft
