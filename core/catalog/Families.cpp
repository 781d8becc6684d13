#include "catalog/Families.h"

#include "base/Embedded.h"
#include "base/Files.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "base/YamlFile.h"
#include "catalog/Recognise.h"
#include "catalog/Releases.h"
#include "model/View.h"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>

namespace weft {
namespace {

constexpr std::string_view builtInFamilyFolder = "resources/hardware/";
constexpr std::size_t longestLineage = 16;
constexpr int mostParts = 1024;

// By id.
using FamilySources = std::map<std::string, JobSection>;

// Lays one file over the family that it extends.
class FamilyFile {
public:
    FamilyFile(const JobSection& source, const YamlFile& yaml, Family& family)
        : m_source(source), m_yaml(yaml), m_family(family) {}

    void apply() {
        const YAML::Node& root = m_yaml.root();
        m_yaml.allowKeys(root, {"title", "summary", "source", "extends", "recognise", "gpus", "gpu-links", "nvswitches",
                                "nvlink-fabric", "rails", "not-rails", "services", "never", "job"});
        m_family.title = m_family.id;
        m_yaml.read(root, "title", m_family.title);
        m_yaml.read(root, "summary", m_family.summary);
        m_yaml.read(root, "source", m_family.source);
        readSigns(root["recognise"]);
        readCount(root, "gpus", m_family.gpus);
        readCount(root, "gpu-links", m_family.gpuLinks);
        readCount(root, "nvswitches", m_family.nvSwitches);
        if (root["nvlink-fabric"]) {
            constexpr std::string_view reaches[] = {"none", "node", "rack"};
            const std::size_t reach = m_yaml.oneOf(root["nvlink-fabric"], reaches);
            m_family.joinsNvlinkFabric = reach > 0;
            m_family.nvlinkSpansNodes = reach > 1;
        }
        if (root["rails"])
            readRails(root["rails"]);
        for (const YAML::Node& ports : m_yaml.list(root["not-rails"]))
            readNotRail(ports);
        if (root["services"])
            m_family.services.clear();
        for (const YAML::Node& service : m_yaml.list(root["services"]))
            readService(service);
        for (const YAML::Node& setting : m_yaml.list(root["never"]))
            readHarmful(setting);
        if (root["job"])
            m_family.job.push_back(m_source);
    }

private:
    int count(const YAML::Node& node) const {
        const std::int64_t value = m_yaml.number(node);
        if (value < 0 || value > mostParts)
            m_yaml.reject(node, fmt::format("{} is not a count from 0 to {}", value, mostParts));
        return static_cast<int>(value);
    }

    void readCount(const YAML::Node& map, const char* key, std::optional<int>& target) const {
        if (map[key])
            target = count(map[key]);
    }

    void readRate(const YAML::Node& map, const char* key, std::optional<double>& target) const {
        if (!map[key])
            return;
        const std::string text = m_yaml.text(map[key]);
        target = leadingDecimal(text);
        if (!(target > 0) || text.find_first_not_of("0123456789.") != text.npos)
            m_yaml.reject(map[key], quote(text) + " is not a rate in Gb/s, such as 400");
    }

    Names addresses(const YAML::Node& list) const {
        Names patterns;
        for (const YAML::Node& node : m_yaml.list(list)) {
            if (split(patterns.emplace_back(lower(m_yaml.text(node))), ':').size() != 3)
                m_yaml.reject(node, quote(node.Scalar()) + " is not a whole PCI address, such as 0000:18:00.0");
        }
        return patterns;
    }

    Names cards(const YAML::Node& list) const {
        Names names = m_yaml.texts(list);
        for (const std::string& name : names)
            if (std::ranges::count(cardModels(), name, &CardModel::name) == 0)
                m_yaml.reject(list, "no card is named " + quote(name));
        return names;
    }

    void readSigns(const YAML::Node& node) {
        m_family.signs.clear();
        for (const YAML::Node& sign : node&& node.IsMap() ? std::vector{node} : m_yaml.list(node)) {
            Condition& clauses = m_family.signs.emplace_back();
            for (const auto& [fact, pattern] : m_yaml.entries(sign)) {
                if (!isMachineFact(fact))
                    m_yaml.reject(pattern, "no fact is named " + quote(fact));
                clauses.push_back({fact, m_yaml.text(pattern)});
            }
            if (clauses.empty())
                m_yaml.reject(sign, "it names no fact, and so would fit every node");
        }
    }

    void readRails(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"count", "rate", "fabric", "at", "cards", "names", "optional", "per-socket"});
        RailLayout& rails = m_family.rails = {
            .at = addresses(node["at"]), .cards = cards(node["cards"]), .names = m_yaml.texts(node["names"])};
        for (const YAML::Node& one : m_yaml.list(node["count"]))
            rails.counts.push_back(count(one));
        std::ranges::sort(rails.counts);
        if (const auto odd = std::ranges::find_if_not(rails.names, isPlainName); odd != rails.names.end())
            m_yaml.reject(node["names"], quote(*odd) + " is not the name of a device");
        readRate(node, "rate", rails.rate);
        if (node["fabric"])
            rails.fabric = m_yaml.choice<Technology>(node["fabric"]);
        rails.isOptional = m_yaml.flag(node, "optional", false);
        if (node["per-socket"])
            rails.perSocket = std::max(count(node["per-socket"]), 1);
    }

    void readNotRail(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"role", "why", "at", "cards", "fabric", "rate-at-most", "functions"});
        NotRail ports{.role = m_yaml.choice<Role>(m_yaml.child(node, "role")),
                      .why = m_yaml.require(node, "why"),
                      .at = addresses(node["at"]),
                      .cards = cards(node["cards"])};
        if (ports.role == Role::Compute)
            m_yaml.reject(node["role"], "`compute` is the role of a rail; list those under `rails`");
        if (node.size() == 2)
            m_yaml.reject(node, "it does not say which ports; give `at`, `cards`, `fabric` or `functions`");
        if (node["fabric"])
            ports.fabric = m_yaml.choice<Technology>(node["fabric"]);
        readRate(node, "rate-at-most", ports.rateAtMost);
        readCount(node, "functions", ports.functions);
        m_family.notRails.push_back(std::move(ports));
    }

    void readService(const YAML::Node& node) {
        Service& service = m_family.services.emplace_back();
        if (node.IsScalar()) {
            service.name = m_yaml.text(node);
        } else {
            m_yaml.allowKeys(node, {"name", "without", "drives-nvswitches", "started-by-kubernetes"});
            service.name = m_yaml.require(node, "name");
            m_yaml.read(node, "without", service.without);
            service.drivesNvSwitches = m_yaml.flag(node, "drives-nvswitches", false);
            service.startedByKubernetes = m_yaml.flag(node, "started-by-kubernetes", false);
        }
        if (constexpr std::string_view unit = ".service"; service.name.ends_with(unit))
            service.name.resize(service.name.size() - unit.size());
        if (!isPlainName(service.name))
            m_yaml.reject(node, quote(service.name) + " is not the name of a service");
    }

    void readHarmful(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"set", "to", "effect", "error"});
        HarmfulSetting setting{m_yaml.require(node, "set"), "?*", m_yaml.require(node, "effect"),
                               m_yaml.flag(node, "error", false) ? Severity::Error : Severity::Warning};
        if (!isVariableName(setting.name))
            m_yaml.reject(node["set"], quote(setting.name) + " is not the name of a variable");
        m_yaml.read(node, "to", setting.pattern);
        m_family.never.push_back(std::move(setting));
    }

    const JobSection& m_source;
    const YamlFile& m_yaml;
    Family& m_family;
};

class FamilyReader {
public:
    FamilyReader(const FamilySources& sources, const std::vector<Family>& builtIn)
        : m_sources(sources), m_builtIn(builtIn) {}

    std::vector<Family> all() && {
        for (const auto& [id, source] : m_sources)
            read(id);
        for (const Family& family : m_builtIn)
            m_done.try_emplace(family.id, family);
        std::vector<Family> list;
        for (auto& [id, family] : m_done)
            list.push_back(std::move(family));
        return list;
    }

private:
    const Family& read(const std::string& id) {
        if (const auto done = m_done.find(id); done != m_done.end())
            return done->second;
        const JobSection& source = m_sources.at(id);
        const YamlFile yaml(source.text, source.file);
        m_chain.push_back(id);
        Family family = yaml.root()["extends"] ? childOf(yaml, yaml.root()["extends"]) : Family();
        m_chain.pop_back();
        family.id = id;
        family.file = source.builtIn ? "" : source.file;
        FamilyFile(source, yaml, family).apply();
        return m_done[id] = std::move(family);
    }

    // A site's file may extend the built-in one whose id it takes.
    Family childOf(const YamlFile& yaml, const YAML::Node& node) {
        const std::string id = yaml.text(node);
        const auto builtIn = std::ranges::find(m_builtIn, id, &Family::id);
        const bool isBuiltIn = builtIn != m_builtIn.end() && (id == m_chain.back() || !m_sources.contains(id));
        if (!isBuiltIn && !m_sources.contains(id))
            yaml.reject(node, fmt::format("no machine family is named {}; `weft hardware` lists them", quote(id)));
        if (!isBuiltIn && (contains(m_chain, id) || m_chain.size() > longestLineage))
            yaml.reject(node, fmt::format("{} extends itself", quote(id)));
        Family family = isBuiltIn ? *builtIn : read(id);
        family.lineage.insert(family.lineage.begin(), id);
        return family;
    }

    const FamilySources& m_sources;
    const std::vector<Family>& m_builtIn;
    std::map<std::string, Family> m_done;
    Names m_chain;
};

const std::vector<Family>& builtInFamilies() {
    static const std::vector<Family> list = [] {
        FamilySources sources;
        for (const EmbeddedFile& file : embeddedUnder(builtInFamilyFolder))
            if (!hasText(file.path.substr(builtInFamilyFolder.size()), "/"))
                sources[std::filesystem::path(file.path).stem()] = {std::string(file.path), std::string(file.text),
                                                                    true};
        return FamilyReader(sources, {}).all();
    }();
    return list;
}

Result<FamilySources> siteSources() {
    FamilySources sources;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(siteFamilyFolder(), ignored)) {
        const std::string id = entry.path().stem();
        if (!contains(Names{".yaml", ".yml"}, entry.path().extension().string()) || !isPlainName(id))
            continue;
        auto text = readText(entry.path(), mebibyte);
        if (!text)
            return fail(text.error());
        if (!sources.try_emplace(id, JobSection{entry.path(), std::move(*text)}).second)
            return fail(fmt::format("{} has the same id", quote(sources[id].file)), entry.path());
    }
    return sources;
}

std::atomic<const std::vector<Family>*> familiesWithSite = nullptr;

} // namespace

bool HarmfulSetting::isMetBy(const std::string& value, Version nccl) const {
    const auto number = parseNumber<std::int64_t>(pattern);
    return number ? integerAsNcclReads(value, !nccl.has(takesDefaultForWords)) == number : meetsPattern(value, pattern);
}

const std::vector<Family>& families() {
    const auto* withSite = familiesWithSite.load();
    return withSite ? *withSite : builtInFamilies();
}

const Family* findFamily(std::string_view id) {
    const auto& all = families();
    const auto found = std::ranges::find(all, id, &Family::id);
    return found == all.end() ? nullptr : &*found;
}

Result<void> loadSiteFamilies() {
    // Work in other threads may still point into an earlier reading.
    static std::deque<std::vector<Family>> readings;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto read = siteSources().and_then([](const FamilySources& sources) {
        return reportingMistakes(
            [&] { return sources.empty() ? std::vector<Family>() : FamilyReader(sources, builtInFamilies()).all(); });
    });
    familiesWithSite = read && !read->empty() ? &readings.emplace_back(std::move(*read)) : nullptr;
    return read ? Result<void>() : fail(read.error());
}

std::string siteFamilyFolder() { return configFolder("hardware"); }

Names watchedServices() {
    Names names{"kubelet"};
    for (const Family& family : families())
        for (const Service& service : family.services)
            names.push_back(service.name);
    sortUnique(names);
    return names;
}

} // namespace weft
