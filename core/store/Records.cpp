#include "store/SavedCluster.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "catalog/Secrets.h"
#include "snapshot/Succession.h"

#include <fmt/format.h>

// The small files of a saved cluster. Their keys are released: add, never rename.
namespace weft {
namespace {

constexpr int recordVersion = 1;
constexpr std::size_t largestRecord = 64 * mebibyte;

using GivenRoles = std::map<std::string, std::vector<Hca>>;

template <class T, class Record>
concept RecordOf = std::same_as<std::remove_const_t<T>, Record>;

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

template <class T> Json encodeRecord(const T& value) {
    Json json;
    if constexpr (std::is_enum_v<T>) {
        json = nameOf(value);
    } else if constexpr (std::is_same_v<T, std::chrono::seconds>) {
        json = value.count();
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        json = value;
    } else if constexpr (requires { value.has_value(); }) {
        json = value ? encodeRecord(*value) : Json();
    } else if constexpr (requires { typename T::mapped_type; }) {
        Json::object_t members;
        for (const auto& [key, entry] : value)
            members.push_back({key, encodeRecord(entry)}); // the keys differ, so none need be looked up
        json = std::move(members);
    } else if constexpr (requires { value.begin(); }) {
        json = Json::array();
        for (const auto& item : value)
            json.push_back(encodeRecord(item));
    } else {
        recordFields(value, [&json](const char* key, const auto& member) { json[key] = encodeRecord(member); });
    }
    return json;
}

// Throws at a value of the wrong kind. A key that is missing keeps its default.
template <class T> void decodeRecord(const nlohmann::json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
        value = parseEnum<T>(json.get<std::string>()).value();
    } else if constexpr (std::is_same_v<T, std::chrono::seconds>) {
        value = T(json.get<int>());
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        json.get_to(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (!json.is_null())
            decodeRecord(json, value.emplace());
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const auto& [key, entry] : json.get_ref<const nlohmann::json::object_t&>())
            decodeRecord(entry, value[key]);
    } else if constexpr (requires { value.begin(); }) {
        for (const nlohmann::json& item : json.get_ref<const nlohmann::json::array_t&>())
            decodeRecord(item, value.emplace_back());
    } else {
        const auto& members = json.get_ref<const nlohmann::json::object_t&>();
        recordFields(value, [&members](const char* key, auto& member) {
            if (const auto found = members.find(key); found != members.end())
                decodeRecord(found->second, member);
        });
    }
}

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
            T value{};
            decodeRecord(json.at(m_name), value);
            return value;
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
    Names dropped;
    if (const auto list = plan.answers.find("set"); list != plan.answers.end()) {
        Names kept;
        for (const std::string& assignment : readWords(list->second).value_or(Names())) {
            const std::string name = assignment.substr(0, assignment.find('='));
            (mayShowValueOf(name) ? kept : dropped).push_back(mayShowValueOf(name) ? assignment : name);
        }
        if (!dropped.empty())
            list->second = shellWords(kept);
    }
    std::erase_if(plan.answers, [&dropped](const auto& answer) {
        const bool mayBeSecret = withoutSecrets(answer.second) != answer.second ||
                                 (answer.first == "command" && !isPlainCommand(answer.second));
        if (mayBeSecret)
            dropped.push_back(answer.first);
        return mayBeSecret || (answer.first == "set" && answer.second.empty());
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
