#include "learn/LabReader.h"

#include "base/Decode.h"
#include "base/HostRange.h"
#include "base/Words.h"
#include "base/YamlFile.h"
#include "learn/Causes.h"
#include "learn/Lesson.h"
#include "rules/Engine.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::learn {
namespace {

constexpr std::size_t mostLabNodes = 200; // the last byte of a demo's addresses counts its nodes

int lineOfNode(const YAML::Node& node) { return node.Mark().line + 1; }

class LabFile {
public:
    LabFile(std::string_view text, const std::string& name) : m_yaml(cleanPaste(text), name) { m_lab.file = name; }

    Lab read() && {
        const YAML::Node& root = m_yaml.root();
        m_yaml.allowKeys(root, {"title",     "chapter",     "lesson",  "rules", "log_rules", "related_rules", "symptom",
                                "nccl",      "cluster",     "job",     "log",   "keep",      "actions",       "hints",
                                "solutions", "near_misses", "debrief", "signs", "cause",     "wrong_causes"});
        readStory(root);
        readSigns(root["signs"]);
        readCauses(root);
        readCluster(m_yaml.child(root, "cluster"));
        readJob(m_yaml.child(root, "job"));
        for (const auto& [name, why] : m_yaml.entries(root["keep"]))
            m_lab.kept.push_back({name, prose(why)});
        for (const auto& [id, action] : m_yaml.entries(root["actions"]))
            m_lab.actions.push_back(readAction(id, action));
        m_lab.solutions = readAttempts(m_yaml.child(root, "solutions"));
        m_lab.nearMisses = readAttempts(root["near_misses"]);
        if (m_lab.solutions.empty())
            m_yaml.reject(root["solutions"], "give at least one solution");
        return std::move(m_lab);
    }

private:
    std::string prose(const YAML::Node& node) const { return std::string(trim(m_yaml.text(node))); }

    std::string oneLine(const YAML::Node& node) const {
        std::string text = prose(node);
        if (text.empty() || hasText(text, "\n"))
            m_yaml.reject(node, "expected one line of text");
        return text;
    }

    void readStory(const YAML::Node& root) {
        m_lab.id = idFromFileName(m_lab.file);
        if (!isPlainName(m_lab.id) || parseNumber(m_lab.id))
            m_yaml.reject(root, "the file's name is the lab's id: give it letters, and otherwise only digits and `-`");
        m_lab.title = oneLine(m_yaml.child(root, "title"));
        m_lab.chapter = root["chapter"] ? oneLine(root["chapter"]) : "More labs";
        m_yaml.read(root, "lesson", m_lab.lesson);
        if (root["lesson"] && !contains(lessonIds(), m_lab.lesson))
            m_yaml.reject(root["lesson"], fmt::format("there is no lesson {}; there are {}", quote(m_lab.lesson),
                                                      quotedList(lessonIds(), 99)));
        m_lab.rules = ruleIds(root["rules"]);
        m_lab.logRules = ruleIds(root["log_rules"]);
        ruleIds(root["related_rules"]); // only labHeadings() has a use for them
        m_lab.symptom = prose(m_yaml.child(root, "symptom"));
        m_lab.nccl = version(root["nccl"]).value_or(newestKnownNccl);
        m_yaml.read(root, "log", m_lab.log);
        for (const YAML::Node& hint : m_yaml.list(root["hints"]))
            m_lab.hints.push_back(prose(hint));
        m_lab.debrief = root["debrief"] ? prose(root["debrief"]) : "";
    }

    void readSigns(const YAML::Node& signs) {
        if (signs && signs.IsScalar())
            return m_lab.signs.push_back({"", oneLine(signs)});
        for (const auto& [rule, text] : m_yaml.entries(signs)) {
            if (!contains(m_lab.rules, rule))
                m_yaml.reject(text, fmt::format("{} is not among the lab's `rules`", quote(rule)));
            m_lab.signs.push_back({rule, oneLine(text)});
        }
    }

    // Course.cpp makes them up for a lab that lists none.
    void readCauses(const YAML::Node& root) {
        constexpr std::size_t mostWrongCauses = 20; // each has a letter
        if (!root["cause"] && !root["wrong_causes"])
            return;
        if (root["cause"] && m_lab.rules.empty())
            m_yaml.reject(root["cause"], "a lab without `rules` has nothing broken, and so no `cause`");
        if (!m_lab.rules.empty())
            m_lab.causes.push_back({oneLine(m_yaml.child(root, "cause")), true});
        const auto wrong = m_yaml.entries(m_yaml.child(root, "wrong_causes"));
        if (wrong.empty() || wrong.size() > mostWrongCauses)
            m_yaml.reject(root["wrong_causes"], fmt::format("give from 1 to {} wrong causes", mostWrongCauses));
        for (const auto& [text, whyNot] : wrong) {
            if (std::ranges::count(m_lab.causes, text, &Cause::text) > 0 || text == nothingIsBroken)
                m_yaml.reject(whyNot, "this cause is offered already");
            m_lab.causes.push_back({text, false, prose(whyNot)});
        }
        arrangeCauses(m_lab);
    }

    Names ruleIds(const YAML::Node& list) const {
        Names ids;
        for (const YAML::Node& id : m_yaml.list(list)) {
            ids.push_back(m_yaml.text(id));
            if (!findRule(ids.back()))
                m_yaml.reject(id, fmt::format("there is no rule {}; `weft explain` lists them", quote(ids.back())));
        }
        return ids;
    }

    std::optional<Version> version(const YAML::Node& node) const {
        const auto parsed = node ? Version::parse(m_yaml.text(node)) : std::nullopt;
        if (node && (!parsed || parsed->series != 2))
            m_yaml.reject(node, fmt::format("{} is not a version of NCCL, such as 2.21.5", quote(node.Scalar())));
        return parsed;
    }

    Names hosts(const YAML::Node& place, const std::string& range) const {
        const auto names = expandHosts(range);
        if (!names)
            m_yaml.reject(place, names.error().message);
        if (names->empty() || names->size() > mostLabNodes)
            m_yaml.reject(place, fmt::format("a lab has from 1 to {} nodes", mostLabNodes));
        return *names;
    }

    void readCluster(const YAML::Node& cluster) {
        m_lab.clusterLine = lineOfNode(cluster);
        m_yaml.allowKeys(cluster, {"demo", "hosts", "faults", "snapshot"});
        if (cluster["snapshot"]) {
            if (cluster.size() > 1)
                m_yaml.reject(cluster, "a `snapshot` is taken as it is; `hosts` and `faults` go with a `demo`");
            m_lab.snapshot = std::filesystem::absolute(m_lab.file).parent_path() / m_yaml.text(cluster["snapshot"]);
            return;
        }
        m_lab.demo = oneLine(m_yaml.child(cluster, "demo"));
        if (cluster["hosts"])
            m_lab.hosts = hosts(cluster["hosts"], m_yaml.text(cluster["hosts"]));
        m_lab.faults = readFaults(cluster["faults"]);
    }

    std::vector<PlantedFault> readFaults(const YAML::Node& byHosts) const {
        std::vector<PlantedFault> faults;
        for (const auto& [range, facts] : m_yaml.entries(byHosts)) {
            if (m_lab.demo.empty())
                m_yaml.reject(byHosts, "only a `demo` cluster can be changed");
            for (const std::string& host : range == "all" ? Names{""} : hosts(facts, range))
                for (const auto& [key, value] : m_yaml.entries(facts))
                    addFaults(host, key, value, faults);
        }
        return faults;
    }

    void addFaults(const std::string& host, const std::string& key, const YAML::Node& value,
                   std::vector<PlantedFault>& faults) const {
        if (!value.IsMap() || key == "config_files") {
            checkNodeFact(key, value);
            faults.push_back({{host, {}, key, YAML::Dump(value)}, lineOfNode(value)});
            return;
        }
        m_yaml.allowKeys(value, {"state", "rate", "mtu", "width", "link_downed", "address", "extra_gid", "fw", "leaf"});
        for (const auto& [fact, setting] : m_yaml.entries(value)) {
            checkDeviceFact(fact, setting);
            faults.push_back({{host, key, fact, YAML::Dump(setting)}, lineOfNode(setting)});
        }
    }

    void checkNodeFact(const std::string& key, const YAML::Node& value) const {
        if (key == "acs" || key == "dmabuf") {
            m_yaml.truth(value);
        } else if (key == "iommu") {
            m_yaml.oneOf(value, std::array<std::string_view, 3>{"off", "passthrough", "on"});
        } else if (key == "memlock_kib") {
            m_yaml.number(value);
        } else if (key == "modules") {
            if (!value.IsSequence())
                m_yaml.reject(value, "expected a list");
            for (const YAML::Node& name : value)
                m_yaml.text(name);
        } else if (key == "config_files") {
            for (const auto& file : m_yaml.entries(value))
                m_yaml.text(file.second);
        } else {
            m_yaml.reject(value, fmt::format("unknown key {}; a node has `acs`, `iommu`, `dmabuf`, `modules`, "
                                             "`memlock_kib`, `config_files` and its devices by name",
                                             quote(key)));
        }
    }

    void checkDeviceFact(const std::string& key, const YAML::Node& value) const {
        constexpr std::int64_t largest = 1'000'000;
        const std::string text = m_yaml.text(value);
        if (key == "state") {
            m_yaml.oneOf(value, spellings(PortState{}));
        } else if (key == "address" || key == "extra_gid") {
            if (!text.empty() && !Prefix::parse(replaceAll(replaceAll(text, "{host}", "1"), "{rack}", "1")))
                m_yaml.reject(value, fmt::format("{} is not an address, such as 10.0.0.{{host}}/24", quote(text)));
        } else if (key != "fw" && key != "leaf" && (m_yaml.number(value) < 0 || m_yaml.number(value) > largest)) {
            m_yaml.reject(value, fmt::format("{} is not between 0 and {}", quote(text), largest));
        }
    }

    void readJob(const YAML::Node& job) {
        m_yaml.allowKeys(job, {"name", "runs", "text"});
        m_lab.jobName = m_yaml.require(job, "name");
        if (!isPlainName(m_lab.jobName) ||
            contains(Names{"cluster.json", "nccl.log", "lab.json", "readme.txt"}, lower(m_lab.jobName)))
            m_yaml.reject(job["name"], "expected a file name of the job's own, without a folder, such as train.sbatch");
        m_lab.job = m_yaml.require(job, "text");
        m_lab.jobLine = lineOfNode(job["text"]);
        m_yaml.read(job, "runs", m_lab.program);
    }

    LabAction readAction(const std::string& id, const YAML::Node& action) const {
        m_yaml.allowKeys(action, {"text", "changes", "nccl"});
        if (!isPlainName(id))
            m_yaml.reject(action, fmt::format("{} is typed as a word: use letters, digits and `-`", quote(id)));
        return {id, oneLine(m_yaml.child(action, "text")), readFaults(action["changes"]), version(action["nccl"])};
    }

    std::string editedJob(const YAML::Node& edits) const {
        std::string job = m_lab.job;
        for (const auto& [old, replacement] : m_yaml.entries(edits)) {
            if (old.empty() || !hasText(job, old))
                m_yaml.reject(replacement, fmt::format("the job does not hold {}", quote(old)));
            job = replaceAll(job, old, m_yaml.text(replacement));
        }
        return job;
    }

    std::vector<WorkedAttempt> readAttempts(const YAML::Node& list) const {
        std::vector<WorkedAttempt> attempts;
        for (const YAML::Node& entry : m_yaml.list(list)) {
            m_yaml.allowKeys(entry, {"edit", "actions", "nothing_broken", "why"});
            Attempt attempt{.job = editedJob(entry["edit"])};
            for (const YAML::Node& id : m_yaml.list(entry["actions"])) {
                attempt.actions.push_back(m_yaml.text(id));
                if (!m_lab.action(attempt.actions.back()))
                    m_yaml.reject(id, fmt::format("{} is not among the lab's `actions`", quote(id.Scalar())));
            }
            attempt.saysNothingIsBroken = entry["nothing_broken"] && m_yaml.truth(entry["nothing_broken"]);
            attempts.push_back({std::move(attempt), entry["why"] ? prose(entry["why"]) : "", lineOfNode(entry)});
        }
        return attempts;
    }

    YamlFile m_yaml;
    Lab m_lab;
};

} // namespace

Result<Lab> readLab(std::string_view text, const std::string& file) {
    return reportingMistakes([&] { return LabFile(text, file).read(); });
}

std::string idFromFileName(const std::string& file) {
    const std::string stem = std::filesystem::path(file).stem();
    const auto dash = stem.find('-');
    return dash != std::string::npos && parseNumber(stem.substr(0, dash)) ? stem.substr(dash + 1) : stem;
}

} // namespace weft::learn
